# Sampled counters: module, then metric, then where each source keeps it.
#   trace: [pattern of the counter's name, whose group is the instance; pattern of its argument; scale]
#   track: the process of the trace, where the name alone does not tell
#   db: [table, value, instance, condition]; a database already has the units used here, unless `db_scale` says otherwise.
ai_core:
  frequency: {unit: MHz, trace: ['AI Core Freq(?: Die (\d+))?', MHz, 1], db: [AICORE_FREQ, freq, dieId]}
  utilization:
    unit: share
    trace: ['Core ?(\d+)', 'Utilization.*', 0.01]
    db: [SAMPLE_PMU_TIMELINE, usage, coreId, coreType = aic]
    db_scale: 0.01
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
nic:
  # A database counts packets since the start. Its `bandwidth` is the link's speed, in bits.
  rx_utilization:
    unit: share
    track: nic
    trace: ['Port (\d+)/Rx', '(?i)Rx.Bandwidth.Efficiency', 1]
    db: [NIC, rxByteRate / bandwidth, funcId]
    db_scale: 8
  rx_packets:
    unit: packets/s
    track: nic
    trace: ['Port (\d+)/Rx', '(?i)Rx.Packets', 1]
    db: [NIC, rxPacketRate, funcId]
  rx_error_rate:
    unit: share
    track: nic
    trace: ['Port (\d+)/Rx', '(?i)Rx.Error.Rate', 1]
    db: [NIC, rxErrors / rxPackets, funcId]
  rx_drop_rate:
    unit: share
    track: nic
    trace: ['Port (\d+)/Rx', '(?i)Rx.Dropped.Rate', 1]
    db: [NIC, rxDropped / rxPackets, funcId]
  rx_bandwidth: {unit: bytes/s, db: [NIC, rxByteRate, funcId]}
  tx_utilization:
    unit: share
    track: nic
    trace: ['Port (\d+)/Tx', '(?i)Tx.Bandwidth.Efficiency', 1]
    db: [NIC, txByteRate / bandwidth, funcId]
    db_scale: 8
  tx_packets:
    unit: packets/s
    track: nic
    trace: ['Port (\d+)/Tx', '(?i)Tx.Packets', 1]
    db: [NIC, txPacketRate, funcId]
  tx_error_rate:
    unit: share
    track: nic
    trace: ['Port (\d+)/Tx', '(?i)Tx.Error.Rate', 1]
    db: [NIC, txErrors / txPackets, funcId]
  tx_drop_rate:
    unit: share
    track: nic
    trace: ['Port (\d+)/Tx', '(?i)Tx.Dropped.Rate', 1]
    db: [NIC, txDropped / txPackets, funcId]
  tx_bandwidth: {unit: bytes/s, db: [NIC, txByteRate, funcId]}
roce:
  rx_utilization:
    unit: share
    track: roce
    trace: ['Port (\d+)/Rx', '(?i)Rx.Bandwidth.Efficiency', 1]
    db: [ROCE, rxByteRate / bandwidth, funcId]
    db_scale: 8
  rx_packets:
    unit: packets/s
    track: roce
    trace: ['Port (\d+)/Rx', '(?i)Rx.Packets', 1]
    db: [ROCE, rxPacketRate, funcId]
  rx_error_rate:
    unit: share
    track: roce
    trace: ['Port (\d+)/Rx', '(?i)Rx.Error.Rate', 1]
    db: [ROCE, rxErrors / rxPackets, funcId]
  rx_drop_rate:
    unit: share
    track: roce
    trace: ['Port (\d+)/Rx', '(?i)Rx.Dropped.Rate', 1]
    db: [ROCE, rxDropped / rxPackets, funcId]
  rx_bandwidth: {unit: bytes/s, db: [ROCE, rxByteRate, funcId]}
  tx_utilization:
    unit: share
    track: roce
    trace: ['Port (\d+)/Tx', '(?i)Tx.Bandwidth.Efficiency', 1]
    db: [ROCE, txByteRate / bandwidth, funcId]
    db_scale: 8
  tx_packets:
    unit: packets/s
    track: roce
    trace: ['Port (\d+)/Tx', '(?i)Tx.Packets', 1]
    db: [ROCE, txPacketRate, funcId]
  tx_error_rate:
    unit: share
    track: roce
    trace: ['Port (\d+)/Tx', '(?i)Tx.Error.Rate', 1]
    db: [ROCE, txErrors / txPackets, funcId]
  tx_drop_rate:
    unit: share
    track: roce
    trace: ['Port (\d+)/Tx', '(?i)Tx.Dropped.Rate', 1]
    db: [ROCE, txDropped / txPackets, funcId]
  tx_bandwidth: {unit: bytes/s, db: [ROCE, txByteRate, funcId]}
pcie:
  tx_posted_bandwidth: {unit: bytes/s, trace: [PCIe_post, Tx, 1048576], db: [PCIE, txPostAvg]}
  tx_nonposted_bandwidth: {unit: bytes/s, trace: [PCIe_nonpost, Tx, 1048576], db: [PCIE, txNonpostAvg]}
  tx_completion_bandwidth: {unit: bytes/s, trace: [PCIe_cpl, Tx, 1048576], db: [PCIE, txCplAvg]}
  rx_posted_bandwidth: {unit: bytes/s, trace: [PCIe_post, Rx, 1048576], db: [PCIE, rxPostAvg]}
  rx_nonposted_bandwidth: {unit: bytes/s, trace: [PCIe_nonpost, Rx, 1048576], db: [PCIE, rxNonpostAvg]}
  rx_completion_bandwidth: {unit: bytes/s, trace: [PCIe_cpl, Rx, 1048576], db: [PCIE, rxCplAvg]}
  tx_latency: {unit: ns, trace: [PCIe_nonpost_latency, Tx, 1000], db: [PCIE, txNonpostLatencyAvg]}
hccs:
  tx_bandwidth: {unit: bytes/s, track: hccs, trace: [Tx, .*, 1048576], db: [HCCS, txThroughput]}
  rx_bandwidth: {unit: bytes/s, track: hccs, trace: [Rx, .*, 1048576], db: [HCCS, rxThroughput]}
ddr:
  read_bandwidth: {unit: bytes/s, trace: [DDR/Read, .*, 1048576], db: [DDR, read]}
  write_bandwidth: {unit: bytes/s, trace: [DDR/Write, .*, 1048576], db: [DDR, write]}
ai_vector_core:
  utilization: {unit: share, db: [SAMPLE_PMU_TIMELINE, usage, coreId, coreType = aiv], db_scale: 0.01}
host_cpu:
  utilization: {unit: share, track: CPU Usage, trace: ['CPU (\d+)', .*, 0.01], db: [CPU_USAGE, usage, cpuId], db_scale: 0.01}
host_memory:
  utilization: {unit: share, trace: [Memory Usage, .*, 0.01], db: [HOST_MEM_USAGE, usage], db_scale: 0.01}
host_disk:
  utilization: {unit: share, trace: [Disk Usage, .*, 0.01], db: [HOST_DISK_USAGE, usage], db_scale: 0.01}
host_network:
  utilization: {unit: share, trace: [Network Usage, .*, 0.01], db: [HOST_NETWORK_USAGE, usage], db_scale: 0.01}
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
