# The CSV files of system profiling. Each holds figures for the whole capture, not a series.
#   instance: the columns that tell rows apart.
#   values: header, then metric. `{Mode}` stands for that cell of the row, renamed by `labels`.
#   rest: the other columns are metrics too, under their own names.
# Units come from the header, or else from the row's label.
hbm: &memory
  module: hbm
  instance: [Metric]
  values: {Read(MB/s): read_bandwidth, Write(MB/s): write_bandwidth}
ddr: {<<: *memory, module: ddr}
llc_read_write:
  module: llc
  instance: [Task]
  values: {Hit Rate(%): "{Mode}_hit_rate", Throughput(MB/s): "{Mode}_bandwidth"}
llc_bandwidth: {module: llc, instance: [Metric], values: {l3c_rd: read, l3c_wr: write}}
llc_aicpu: {module: llc, instance: [Metric], values: {Total(KB): ai_cpu_capacity}}
llc_ctrlcpu: {module: llc, instance: [Metric], values: {Total(KB): ctrl_cpu_capacity}}
hccs:
  module: hccs
  values: {Average: "{Mode}_bandwidth", Max: "{Mode}_bandwidth_max", Min: "{Mode}_bandwidth_min"}
pcie:
  module: pcie
  values: {Avg: "{Mode}", Max: "{Mode}_max", Min: "{Mode}_min"}
  labels:
    tx_p_avg: tx_posted_bandwidth
    tx_np_avg: tx_nonposted_bandwidth
    tx_cpl_avg: tx_completion_bandwidth
    rx_p_avg: rx_posted_bandwidth
    rx_np_avg: rx_nonposted_bandwidth
    rx_cpl_avg: rx_completion_bandwidth
    tx_latency_avg: tx_latency
nic: &port
  module: nic
  instance: [funcId]
  values:
    # The link's nominal speed, in Mbit/s whatever the header says.
    Bandwidth(MB/s): link_speed
    Rx Bandwidth efficiency(%): rx_utilization
    rxPacket/s: rx_packets
    rxError rate(%): rx_error_rate
    rxDropped rate(%): rx_drop_rate
    Tx Bandwidth efficiency(%): tx_utilization
    txPacket/s: tx_packets
    txError rate(%): tx_error_rate
    txDropped rate(%): tx_drop_rate
  units: {link_speed: Mbit/s, rx_packets: packets/s, tx_packets: packets/s}
roce: {<<: *port, module: roce}
cpu_usage:
  module: "{Cpu Type}"
  values: {User(%): user, Sys(%): system, IoWait(%): io_wait, Irq(%): irq, Soft(%): soft_irq, Idle(%): idle}
  labels: {aicpu: ai_cpu, ctrlcpu: ctrl_cpu}
process_cpu_usage: {module: process, instance: [PID, Name], values: {CPU(%): cpu}}
sys_mem: {module: memory, values: {Memory Total(kB): total, Memory Free(kB): free}, rest: true}
process_mem:
  module: process
  instance: [PID, Name]
  values: {Size(pages): size, Resident(pages): resident, Shared(pages): shared}
npu_mem: {module: npu_memory, values: {ddr(KB): "{event}_ddr", hbm(KB): "{event}_hbm"}, labels: {app: process}, time: timestamp}
ctrl_cpu_pmu_events: &events {module: ctrl_cpu, values: {Count: "{Name}"}, units: {"*": count}}
ai_cpu_pmu_events: {<<: *events, module: ai_cpu}
ts_cpu_pmu_events: {<<: *events, module: ts_cpu}
ctrl_cpu_top_function: &functions
  module: ctrl_cpu
  instance: [Function, Module]
  values: {Cycles: function_cycles, Cycles(%): function_share}
  units: {function_cycles: count}
ai_cpu_top_function: {<<: *functions, module: ai_cpu}
ts_cpu_top_function: {<<: *functions, module: ts_cpu, instance: [Function]}
ai_core_utilization: &cores {module: ai_core, instance: [Core ID], values: {}, rest: true}
ai_vector_core_utilization: {<<: *cores, module: ai_vector_core}
host_cpu_usage: {module: host_cpu, values: {Total Cpu Numbers: cpus, Occupied Cpu Numbers: cpus_occupied}, units: {"*": count}}
host_mem_usage: {module: host_memory, values: {Total Memory(KB): total, Peak Used Memory(KB): peak_used}}
host_network_usage: {module: host_network, values: {Netcard Speed(KB/s): link_bandwidth, Peak Used Speed(KB/s): peak_bandwidth}}
host_disk_usage: {module: host_disk, values: {Peak Disk Read(KB/s): peak_read_bandwidth, Peak Disk Write(KB/s): peak_write_bandwidth}}
