# Sampled counters: module, then metric, then where each source keeps it.
#   trace: [pattern of the counter's name, whose group is the instance; pattern of its argument; scale]
#   db: [table, value, instance, condition]; a database already has the units used here, unless `db_scale` says otherwise.
ai_core:
  frequency: {unit: MHz, trace: [AI Core Freq, MHz, 1], db: [AICORE_FREQ, freq]}
hbm:
  read_bandwidth:
    unit: bytes/s
    trace: ['HBM (\d+)/Read', .*, 1048576]
    db: [HBM, bandwidth, hbmId, type = read]
  write_bandwidth:
    unit: bytes/s
    trace: ['HBM (\d+)/Write', .*, 1048576]
    db: [HBM, bandwidth, hbmId, type = write]
llc:
  # A trace holds a share under the key "Hit Rate(%)".
  read_hit_rate:
    unit: share
    trace: ['LLC (\d+) Read/Hit Rate', .*, 1]
    db: [LLC, hitRate, llcId, mode = read]
    db_scale: 0.01
  write_hit_rate:
    unit: share
    trace: ['LLC (\d+) Write/Hit Rate', .*, 1]
    db: [LLC, hitRate, llcId, mode = write]
    db_scale: 0.01
  read_bandwidth:
    unit: bytes/s
    trace: ['LLC (\d+) Read/Throughput', .*, 1048576]
    db: [LLC, throughput, llcId, mode = read]
  write_bandwidth:
    unit: bytes/s
    trace: ['LLC (\d+) Write/Throughput', .*, 1048576]
    db: [LLC, throughput, llcId, mode = write]
npu_memory:
  process_hbm: {unit: bytes, trace: [APP/HBM, KB, 1024], db: [NPU_MEM, hbm, null, type = app]}
  process_ddr: {unit: bytes, trace: [APP/DDR, KB, 1024], db: [NPU_MEM, ddr, null, type = app]}
  device_hbm: {unit: bytes, trace: [Device/HBM, KB, 1024], db: [NPU_MEM, hbm, null, type = device]}
  device_ddr: {unit: bytes, trace: [Device/DDR, KB, 1024], db: [NPU_MEM, ddr, null, type = device]}
qos:
  bandwidth: {unit: bytes/s, trace: [QoS (.*), value, 1048576], db: [QOS, bandwidth, eventName]}
accelerator:
  read_bandwidth_level: {unit: level, trace: [read_bandwidth, value, 1], db: [ACC_PMU, readBwLevel, accId]}
  write_bandwidth_level: {unit: level, trace: [write_band_?width, value, 1], db: [ACC_PMU, writeBwLevel, accId]}
  read_outstanding_level: {unit: level, trace: [read_ost, value, 1], db: [ACC_PMU, readOstLevel, accId]}
  write_outstanding_level: {unit: level, trace: [write_ost, value, 1], db: [ACC_PMU, writeOstLevel, accId]}
soc:
  l2_buffer_bandwidth_level: {unit: level, trace: [L2 Buffer Bw Level, .*, 1], db: [SOC_BANDWIDTH_LEVEL, l2BufferBwLevel]}
  mata_bandwidth_level: {unit: level, trace: [Mata Bw Level, .*, 1], db: [SOC_BANDWIDTH_LEVEL, mataBwLevel]}
