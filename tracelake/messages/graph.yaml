bottleneck_compute:
  en: "The job is compute-bound: kernels twice as fast would save {gain_ns:duration} of {captured_ns:duration} ({share:percent})."
  zh: 作业受计算限制：算子快一倍可在 {captured_ns:duration} 中节省 {gain_ns:duration}（{share:percent}）。
bottleneck_communication:
  en: "The job is communication-bound: transfers twice as fast would save {gain_ns:duration} of {captured_ns:duration} ({share:percent})."
  zh: 作业受通信限制：传输快一倍可在 {captured_ns:duration} 中节省 {gain_ns:duration}（{share:percent}）。
bottleneck_host:
  en: "The job is host-bound: a host twice as fast would save {gain_ns:duration} of {captured_ns:duration} ({share:percent})."
  zh: 作业受 host 限制：host 快一倍可在 {captured_ns:duration} 中节省 {gain_ns:duration}（{share:percent}）。
bottleneck_part:
  en: Its largest part on the critical path is {name}, with {path_ns:duration}.
  zh: 其在关键路径上最大的部分是 {name}，占 {path_ns:duration}。
bottleneck_call:
  en: The device idles longest under {host_call}, for {call_ns:duration}.
  zh: 设备在 {host_call} 期间空闲最久，共 {call_ns:duration}。
bottleneck_line: {en: "That is at {source}.", zh: "位置：{source}。"}
bottleneck_waiting:
  en: "{waiting_share:percent} of communication is waiting for whichever host is behind."
  zh: 通信时间的 {waiting_share:percent} 是在等待落后的 host。

# The largest kind on the critical path, where it is not the bottleneck's.
path_copy:
  en: Memory copies limit the job, with {largest_ns:duration} of the capture's {captured_ns:duration} ({largest_share:percent}).
  zh: 作业受内存拷贝限制，占采集时长 {captured_ns:duration} 中的 {largest_ns:duration}（{largest_share:percent}）。
path_absent_rank:
  en: Waiting for ranks that were not captured takes {largest_ns:duration} of the capture's {captured_ns:duration} ({largest_share:percent}).
  zh: 等待未采集的 rank 占采集时长 {captured_ns:duration} 中的 {largest_ns:duration}（{largest_share:percent}）。
path_unexplained:
  en: Gaps on the device that no recorded host call explains take {largest_ns:duration} of the capture's {captured_ns:duration} ({largest_share:percent}).
  zh: 已记录的 host 调用无法解释的设备间隙占采集时长 {captured_ns:duration} 中的 {largest_ns:duration}（{largest_share:percent}）。
path_transfer:
  en: Communication takes {largest_ns:duration} of the capture's {captured_ns:duration} ({largest_share:percent}), but some of it may be waiting for ranks that were not captured.
  zh: 通信占采集时长 {captured_ns:duration} 中的 {largest_ns:duration}（{largest_share:percent}），但其中一部分可能是在等待未采集的 rank。
path_kernel:
  en: Kernels take {largest_ns:duration} of the capture's {captured_ns:duration} ({largest_share:percent}), but what was not recorded may matter more.
  zh: 算子占采集时长 {captured_ns:duration} 中的 {largest_ns:duration}（{largest_share:percent}），但未被记录的部分可能影响更大。
path_host:
  en: The host takes {largest_ns:duration} of the capture's {captured_ns:duration} ({largest_share:percent}), but what was not recorded may matter more.
  zh: host 占采集时长 {captured_ns:duration} 中的 {largest_ns:duration}（{largest_share:percent}），但未被记录的部分可能影响更大。

whatif_shorter:
  en: The capture would take {predicted_ns:duration} instead of {captured_ns:duration}, {share:percent} less.
  zh: 采集时长将从 {captured_ns:duration} 变为 {predicted_ns:duration}，缩短 {share:percent}。
whatif_longer:
  en: The capture would take {predicted_ns:duration} instead of {captured_ns:duration}, {share:percent} more.
  zh: 采集时长将从 {captured_ns:duration} 变为 {predicted_ns:duration}，延长 {share:percent}。
whatif_same:
  en: The capture would still take {captured_ns:duration}.
  zh: 采集时长仍为 {captured_ns:duration}。
whatif_bounds:
  en: What was not recorded leaves room for anything from {low_ns:duration} to {high_ns:duration}.
  zh: 由于部分信息未被记录，结果可能介于 {low_ns:duration} 与 {high_ns:duration} 之间。

basis_graph:
  en: Estimates come from the job's execution graph, in which a kernel's time does not depend on what runs beside it.
  zh: 估计值来自作业的执行图，其中假定算子耗时与同时运行的任务无关。
basis_no_host:
  en: The host was not recorded on {ranks_without_host} of {ranks} ranks, so their idle gaps keep their length.
  zh: "{ranks} 个 rank 中有 {ranks_without_host} 个未记录 host，其空闲间隙保持原长。"
basis_summaries:
  en: "{ranks_without_kernels} of them left only summaries."
  zh: 其中 {ranks_without_kernels} 个只有汇总数据。
basis_stream_waits:
  en: "Waits between streams: {inferred_stream_waits:,} inferred, {recorded_stream_waits:,} recorded."
  zh: 流之间的等待：推断 {inferred_stream_waits:,} 处，记录 {recorded_stream_waits:,} 处。
basis_host_waits:
  en: "Waits of a host for its device: {inferred_host_waits:,} inferred, {recorded_host_waits:,} recorded."
  zh: host 对设备的等待：推断 {inferred_host_waits:,} 处，记录 {recorded_host_waits:,} 处。
basis_meeting_kernels:
  en: Ranks wait for each other inside {meeting_kernels:list}.
  zh: 各 rank 在 {meeting_kernels:list} 内部汇合。
basis_absent:
  en: "{absent_ns:duration} of waiting for ranks that were not captured stays as it was."
  zh: 对未采集 rank 的 {absent_ns:duration} 等待保持不变。
