# What the advisor found (advice_), what it measured (evidence_), and what its rules lack (need_). Actions: fixes.yaml.
advice_network:
  en: "The network is slow as a whole: {count} link(s) move {gb_per_s:.1f} GB/s, where {normal:.1f} is usual."
  zh: "网络整体偏慢：{count} 条链路的带宽为 {gb_per_s:.1f} GB/s，通常应为 {normal:.1f}。"
advice_uneven: {en: "The work of peers varies, so they wait for each other.", zh: 同类 rank 的工作量不一，彼此等待。}
advice_uncaptured:
  en: "The captured ranks wait for rank {missing:ranges}, which were not captured."
  zh: "已采集的 rank 在等待未采集的 rank {missing:ranges}。"
advice_waiting: {en: Ranks wait in collectives for members that arrive later., zh: 各 rank 在集合通信中等待较晚到达的成员。}
advice_bubble: {en: "Pipeline stages wait for each other, {total:duration} a step.", zh: "流水线各 stage 相互等待，每个迭代 {total:duration}。"}
advice_dataloader: {en: The device idles while the host loads data., zh: host 加载数据时设备空闲。}
advice_gc: {en: The device idles while Python collects garbage., zh: Python 垃圾回收时设备空闲。}
advice_silent:
  en: "The device idles for up to {longest:duration} with no host call recorded, perhaps for garbage collection."
  zh: "设备最长空闲 {longest:duration}，其间未记录任何 host 调用，可能是垃圾回收。"
advice_silent_in:
  en: "The device idles for up to {longest:duration} while the host is in {call}."
  zh: "host 执行 {call} 期间，设备最长空闲 {longest:duration}。"
advice_compiling:
  en: "Operators are compiled at run time: {subject} takes {total:duration} a step on the host."
  zh: "算子在运行时编译：{subject} 每个迭代占用 host {total:duration}。"
advice_synchronising:
  en: "The host blocks in {subject} until the device is done, and the device then idles."
  zh: "host 阻塞在 {subject} 上等待设备完成，随后设备空闲。"
advice_memory:
  en: "Device memory is allocated or released during steps: {subject} takes {total:duration} a step."
  zh: "迭代过程中申请或释放设备内存：{subject} 每个迭代耗时 {total:duration}。"
advice_syncbn: {en: SyncBatchNorm makes all ranks meet in each of its layers., zh: SyncBatchNorm 使所有 rank 在每个该类层上同步。}
advice_host_bound:
  en: "The device idles {total:duration} a step for no other known cause, which points to a host-bound job."
  zh: "设备每个迭代空闲 {total:duration}，且无其他已知原因，表明作业很可能受 host 限制。"
advice_env_unset: {en: "{subject} is not set.", zh: "未设置 {subject}。"}
advice_env_set: {en: "{subject} is set to {value}.", zh: "{subject} 被设置为 {value}。"}
advice_fused_api: {en: "Work done in separate operators has a fused form, {subject}.", zh: "由多个算子完成的计算有融合接口 {subject}。"}
advice_conversion:
  en: "{subject} kernels take {total:duration} a step and only convert tensors."
  zh: "{subject} 算子每个迭代耗时 {total:duration}，且只做张量转换。"
advice_aicpu: {en: "{subject} runs on the AI CPU, for {total:duration} a step.", zh: "{subject} 运行在 AI CPU 上，每个迭代耗时 {total:duration}。"}
advice_dynamic: {en: Every kernel is compiled for dynamic shapes., zh: 所有算子均按动态 shape 编译。}
advice_blocks:
  en: "{subject} runs {blocks} block(s) on {cores} cores, which uses {used:percent} of them."
  zh: "{subject} 在 {cores} 个核上运行 {blocks} 个 block，仅用到 {used:percent}。"
advice_bound:
  en: "{subject} is bound by its {pipe} pipe, which is {busy:percent} busy (shapes {shapes})."
  zh: "{subject} 受 {pipe} 流水限制，其利用率为 {busy:percent}（shape {shapes}）。"
advice_unbound:
  en: "{subject} keeps no pipe busy: the busiest, {pipe}, works {busy:percent} of the time (shapes {shapes})."
  zh: "{subject} 未用满任何流水：最忙的 {pipe} 利用率为 {busy:percent}（shape {shapes}）。"
advice_fusible:
  en: "The vector kernels {subject} pass one tensor through memory, again and again."
  zh: "向量算子序列 {subject} 反复经由内存传递同一张量。"
advice_clock:
  en: "Kernels ran at as little as {mhz:.0f} MHz, against a rated {rated:.0f}."
  zh: "算子运行频率最低为 {mhz:.0f} MHz，额定为 {rated:.0f}。"
advice_packet:
  en: "Many {subject} calls move little, such as {bytes:size}, and do not reach their links' bandwidth."
  zh: "许多 {subject} 调用的数据量很小（如 {bytes:size}），达不到链路带宽。"
advice_retry:
  en: "{name} took {transit:duration} to move {bytes:size} by RDMA, which points to retransmission."
  zh: "{name} 通过 RDMA 传输 {bytes:size} 耗时 {transit:duration}，疑似发生重传。"
advice_contention:
  en: "{subject} moves only {gb_per_s:.1f} GB/s while kernels run beside it."
  zh: "与计算并行时，{subject} 的带宽仅为 {gb_per_s:.1f} GB/s。"
advice_unaligned:
  en: "{subject} copies sizes that are no multiple of 512 bytes, such as {bytes:,}."
  zh: "{subject} 的拷贝大小未按 512 字节对齐，例如 {bytes:,} 字节。"
advice_own: {en: "{message}", zh: "{message}"}

evidence_replayed: {en: The gain is from a replay of the capture without this cause., zh: 收益来自去除该原因后对采集的回放。}
evidence_unreplayed: {en: "The replay does not fit the capture, so there is no estimate.", zh: 回放与采集不符，因此不作估计。}
evidence_seen: {en: "Seen on rank {ranks:ranges}.", zh: "见于 rank {ranks:ranges}。"}
evidence_time: {en: "{total:duration} a step on rank {ranks:ranges}.", zh: "rank {ranks:ranges} 上每个迭代 {total:duration}。"}
evidence_calls:
  en: "{calls:,.10g} call(s) and {total:duration} a step on rank {ranks:ranges}."
  zh: "rank {ranks:ranges} 上每个迭代 {calls:,.10g} 次，共 {total:duration}。"
evidence_counted_elsewhere:
  en: "{calls:,.10g} call(s) and {total:duration} a step on rank {ranks:ranges}. Another finding has this time as its gain."
  zh: "rank {ranks:ranges} 上每个迭代 {calls:,.10g} 次，共 {total:duration}。该时间已计入其他建议的收益。"

rule_checked: {en: Checked on every rank., zh: 已检查所有 rank。}
rule_partly_checked: {en: "Checked on {checked} of {captured} ranks; the others lack its input.", zh: "已检查 {captured} 个 rank 中的 {checked} 个，其余缺少输入。"}
rule_failed: {en: It could not be built; see the table problems., zh: 该规则未能生成，请查看 problems 表。}
need_peers: {en: Capture at least two ranks that do the same work., zh: 请至少采集两个承担相同工作的 rank。}
need_links: {en: Profile a distributed job at Level1., zh: 请以 Level1 采集分布式作业。}
need_stages: {en: "If the job has a pipeline, capture a rank of each stage.", zh: 若作业使用流水线并行，请为每个 stage 至少采集一个 rank。}
need_waits: {en: "Capture all members of a group, or profile at Level1.", zh: 请采集通信域的全部成员，或以 Level1 采集。}
need_tasks: {en: "Profile a distributed job at Level1, and keep trace_view.json or the database.", zh: 请以 Level1 采集分布式作业，并保留 trace_view.json 或数据库。}
need_steps: {en: "Use the profiler, not a monitor, and keep the kernels or step_trace_time.csv.", zh: 请使用 profiler 而非 monitor 采集，并保留 kernel 数据或 step_trace_time.csv。}
need_gaps: {en: "Use the profiler, not a monitor, and keep the kernels.", zh: 请使用 profiler 而非 monitor 采集，并保留 kernel 数据。}
need_framework: {en: "Profile with ProfilerActivity.CPU, and keep trace_view.json or the database.", zh: 请开启 ProfilerActivity.CPU，并保留 trace_view.json 或数据库。}
need_gc: {en: Profile with gc_detect_threshold=1., zh: 请以 gc_detect_threshold=1 采集。}
need_environment: {en: "Keep profiler_metadata.json, in which torch_npu records the environment.", zh: 请保留 profiler_metadata.json，torch_npu 在其中记录环境变量。}
need_level1: {en: "Profile at Level1, which records the core of each kernel.", zh: 请以 Level1 采集，以记录各算子所用的核。}
need_states: {en: Profile at Level1 with CANN 8 or later., zh: 请使用 CANN 8 及以上版本并以 Level1 采集。}
need_cores: {en: "Profile at Level1, and give --soc or keep the dump's PROF_* folder.", zh: 请以 Level1 采集，并指定 --soc 或保留 PROF_* 目录。}
need_pipes: {en: Profile at Level1 with aic_metrics=AiCMetrics.PipeUtilization., zh: 请以 Level1 和 aic_metrics=AiCMetrics.PipeUtilization 采集。}
need_shapes: {en: Profile at Level1 with record_shapes=True., zh: 请以 Level1 并开启 record_shapes=True 采集。}
