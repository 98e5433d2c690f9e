# What the advisor found (advice_), what it measured (evidence_), and what its rules lack (need_). Actions: fixes.yaml.
advice_network:
  en: "The network is slow as a whole: {count} {count:link/links} {count:moves/move} {gb_per_s:.1f} GB/s, where {normal:.1f} is usual."
  zh: "网络整体偏慢：{count} 条链路的带宽为 {gb_per_s:.1f} GB/s，通常应为 {normal:.1f}。"
advice_uneven: {en: "The work of peers varies, so they wait for each other.", zh: 同类 rank 的工作量不一，彼此等待。}
advice_uncaptured:
  en: "The captured ranks wait for {missing:rank/ranks} {missing:ranges}, which {missing:was/were} not captured."
  zh: "已采集的 rank 在等待未采集的 rank {missing:ranges}。"
advice_waiting: {en: Ranks wait in collectives for members that arrive later., zh: 各 rank 在集合通信中等待较晚到达的成员。}
advice_bubble: {en: "Pipeline stages wait for each other, {total:duration} a step.", zh: "流水线各 stage 相互等待，每个迭代 {total:duration}。"}
advice_dataloader: {en: The device idles while the host loads data., zh: host 加载数据时设备空闲。}
advice_gc: {en: The device idles while Python collects garbage., zh: Python 垃圾回收时设备空闲。}
advice_silent:
  en: "The device idles for up to {longest:duration} with no host call recorded, perhaps for garbage collection."
  zh: "设备最长空闲 {longest:duration}，其间未记录任何 host 调用，可能是垃圾回收。"
advice_first_call:
  en: "The device idles {longest:duration} before the first call of {subject}, and not before later ones. That is probably its compilation."
  zh: "设备在首次调用 {subject} 之前空闲 {longest:duration}，之后的调用则没有，很可能是其编译时间。"
advice_device_stall:
  en: "The device stands still for up to {longest:duration} with work launched, so the host is not what it waits for."
  zh: "任务已下发，设备却最长停顿 {longest:duration}，因此它等待的不是 host。"
advice_on_cpu:
  en: "{subject} launches no kernel: it runs on the CPU, and the device idles {total:duration} a step for it."
  zh: "{subject} 未下发任何算子，而是在 CPU 上运行，设备每个迭代为此空闲 {total:duration}。"
advice_slow_call:
  en: "The device idles {total:duration} a step while the host is in {subject}."
  zh: "host 执行 {subject} 期间，设备每个迭代空闲 {total:duration}。"
advice_graph_gaps:
  en: "The device idles {total:duration} a step between the kernels of a graph, which the host does not launch one by one."
  zh: "设备每个迭代在图内的算子之间空闲 {total:duration}，这些算子并非由 host 逐个下发。"
advice_copies:
  en: "Memory copies take {total:duration} a step with no kernel beside them."
  zh: "内存拷贝每个迭代耗时 {total:duration}，且没有算子与其并行。"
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
advice_host_operators:
  en: "The host's threads take {total:duration} a step to launch, and the device idles {idle:duration}, {stage_share:percent} of that inside the framework's operators, chiefly {call}."
  zh: "host 各线程每个迭代共用 {total:duration} 下发任务，设备空闲 {idle:duration}，其中 {stage_share:percent} 发生在框架算子内部。最多的是 {call}。"
advice_host_python:
  en: "The host's threads take {total:duration} a step to launch, and the device idles {idle:duration}, {stage_share:percent} of that in Python between operators, chiefly {call}."
  zh: "host 各线程每个迭代共用 {total:duration} 下发任务，设备空闲 {idle:duration}，其中 {stage_share:percent} 发生在算子之间的 Python 代码中。最多的是 {call}。"
advice_host_unnamed_python:
  en: "The host's threads take {total:duration} a step to launch, and the device idles {idle:duration}, {stage_share:percent} of that in Python between operators."
  zh: "host 各线程每个迭代共用 {total:duration} 下发任务，设备空闲 {idle:duration}，其中 {stage_share:percent} 发生在算子之间的 Python 代码中。"
advice_host_launching:
  en: "The host's threads take {total:duration} a step to launch, and the device idles {idle:duration}, {stage_share:percent} of that in the runtime's launches, chiefly {call}."
  zh: "host 各线程每个迭代共用 {total:duration} 下发任务，设备空闲 {idle:duration}，其中 {stage_share:percent} 发生在运行时的下发调用中。最多的是 {call}。"
advice_host_queue:
  en: "The host's threads take {total:duration} a step to launch, and the device idles {idle:duration}, {stage_share:percent} of that with a task queued and its thread not running."
  zh: "host 各线程每个迭代共用 {total:duration} 下发任务，设备空闲 {idle:duration}，其中 {stage_share:percent} 是任务已入队而下发线程未运行。"
advice_many_gaps:
  en: "The device idles {total:duration} a step, in {gaps:,} gaps of usually {usual:duration}. Many short gaps are the mark of a host that cannot keep up; its calls were not recorded."
  zh: "设备每个迭代空闲 {total:duration}，共 {gaps:,} 个间隙，通常为 {usual:duration}。大量短间隙表明 host 下发跟不上；其调用未被记录。"
advice_tiny_gaps:
  en: "The device idles {total:duration} a step, mostly in gaps of a few microseconds between small kernels. The host's calls were not recorded."
  zh: "设备每个迭代空闲 {total:duration}，主要是小算子之间几微秒的间隙。host 调用未被记录。"
advice_few_gaps:
  en: "The device idles {total:duration} a step, much of it in one gap of {longest:duration}. That points to a pause on the host, whose calls were not recorded."
  zh: "设备每个迭代空闲 {total:duration}，其中很大一部分是一个 {longest:duration} 的间隙。这表明 host 发生了停顿，但其调用未被记录。"
advice_idle_in_summary:
  en: "The device idles {total:duration} a step, as it does behind a slow host. Nothing was kept that shows where."
  zh: "设备每个迭代空闲 {total:duration}，与 host 偏慢时的表现一致。没有保留可以定位的数据。"
advice_exposed:
  en: "The transfers of {subject} take {total:duration} a step, and no computing overlaps them."
  zh: "{subject} 的传输每个迭代耗时 {total:duration}，且未与计算重叠。"
advice_exposed_in_group:
  en: "Transfers in the group {subject} ({kinds:list}) take {total:duration} a step, and no computing overlaps them."
  zh: "通信域 {subject} 中的传输（{kinds:list}）每个迭代耗时 {total:duration}，且未与计算重叠。"
advice_stalled_collective:
  en: "One {subject} takes {longest:duration}, where others of its size take {usual:duration}."
  zh: "某次 {subject} 耗时 {longest:duration}，而同样大小的其他调用只需 {usual:duration}。"
advice_long_collective:
  en: "One {subject} takes {longest:duration}, where others take {usual:duration}. Their sizes were not recorded."
  zh: "某次 {subject} 耗时 {longest:duration}，而其他调用只需 {usual:duration}。各次调用的大小未被记录。"
advice_output_layer:
  en: "The output layer and the loss, on a vocabulary of {words:,}, take {total:duration} a step on {ranks:rank/ranks} {ranks:ranges}."
  zh: "输出层和 loss（词表大小 {words:,}）在 rank {ranks:ranges} 上每个迭代耗时 {total:duration}。"
advice_unfused_loss:
  en: "The output layer and the loss, on a vocabulary of {words:,}, take {total:duration} a step on {ranks:rank/ranks} {ranks:ranges}. {loss:duration} of that is a loss that is not fused."
  zh: "输出层和 loss（词表大小 {words:,}）在 rank {ranks:ranges} 上每个迭代耗时 {total:duration}，其中 {loss:duration} 是未融合的 loss。"
advice_env_unset: {en: "{subject} is not set.", zh: "未设置 {subject}。"}
advice_env_set: {en: "{subject} is set to {value}.", zh: "{subject} 被设置为 {value}。"}
advice_fused_api: {en: "Work done in separate operators has a fused form, {subject}.", zh: "由多个算子完成的计算有融合接口 {subject}。"}
advice_conversion:
  en: "{subject} kernels take {total:duration} a step and only convert tensors."
  zh: "{subject} 算子每个迭代耗时 {total:duration}，且只做张量转换。"
advice_aicpu: {en: "{subject} runs on the AI CPU, for {total:duration} a step.", zh: "{subject} 运行在 AI CPU 上，每个迭代耗时 {total:duration}。"}
advice_dynamic: {en: Every kernel is compiled for dynamic shapes., zh: 所有算子均按动态 shape 编译。}
advice_blocks:
  en: "{subject} runs {blocks} {blocks:block/blocks} on {cores} cores, which uses {used:percent} of them."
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
evidence_seen: {en: "Seen on {ranks:rank/ranks} {ranks:ranges}.", zh: "见于 rank {ranks:ranges}。"}
evidence_time: {en: "{total:duration} a step on {ranks:rank/ranks} {ranks:ranges}.", zh: "rank {ranks:ranges} 上每个迭代 {total:duration}。"}
evidence_worst_rank:
  en: "{total:duration} a step on the rank with most of it, and {mean:duration} on average over {ranks:rank/ranks} {ranks:ranges}."
  zh: "最多的 rank 上每个迭代 {total:duration}，rank {ranks:ranges} 平均 {mean:duration}。"
evidence_calls:
  en: "{calls:,.10g} {calls:call/calls} and {total:duration} a step on {ranks:rank/ranks} {ranks:ranges}."
  zh: "rank {ranks:ranges} 上每个迭代 {calls:,.10g} 次，共 {total:duration}。"
evidence_with_launches:
  en: "The gain is more than their {total:duration} a step, since it counts their launches and every rank that the job waits for."
  zh: "收益大于其每个迭代的 {total:duration}，因为还计入了下发时间以及作业所等待的每个 rank。"
evidence_in_turn:
  en: "The gain is more than the {total:duration} a step of any one rank, since what follows waits for it too."
  zh: "收益大于任一 rank 每个迭代的 {total:duration}，因为后续工作也在等待它。"
evidence_profiler:
  en: "The profiler itself slows the host, since {options:list} {options:was/were} on. Time a step without {options:it/them} before you act."
  zh: "profiler 本身会拖慢 host，因为开启了 {options:list}。请先在关闭这些选项时测量迭代耗时。"
evidence_waited: {en: "That is {wait:duration} of the capture's {captured:duration}.", zh: "占采集时长 {captured:duration} 中的 {wait:duration}。"}
graphs_unrecorded:
  en: "Graphs were launched whose kernels were not recorded, so the device may have been busy for {idle_ns:duration} that counts as idle. Estimates are withheld."
  zh: "部分已下发的图没有算子记录，因此计为空闲的 {idle_ns:duration} 中设备可能在工作。不作估计。"

rule_checked: {en: Checked on every rank., zh: 已检查所有 rank。}
rule_partly_checked: {en: "Checked on {checked} of {captured} ranks; the others lack its input.", zh: "已检查 {captured} 个 rank 中的 {checked} 个，其余缺少输入。"}
rule_failed: {en: It could not be built; see the table problems., zh: 该规则未能生成，请查看 problems 表。}
need_peers: {en: Capture at least two ranks that do the same work., zh: 请至少采集两个承担相同工作的 rank。}
need_links: {en: Profile a distributed job at Level1., zh: 请以 Level1 采集分布式作业。}
need_stages: {en: "If the job has a pipeline, capture a rank of each stage.", zh: 若作业使用流水线并行，请为每个 stage 至少采集一个 rank。}
need_waits: {en: "Capture all members of a group, or profile at Level1.", zh: 请采集通信域的全部成员，或以 Level1 采集。}
need_collectives: {en: "If the job is distributed, keep its kernels or communication.json.", zh: 若为分布式作业，请保留 kernel 数据或 communication.json。}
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

# Why a large part of a step has no finding.
unadvised_sound_kernels:
  en: "Kernels take {part_ns:duration} a step ({share:percent}), chiefly {op_type}. Most keep a pipe busy, so only less work would shorten them much."
  zh: "算子每个迭代耗时 {part_ns:duration}（{share:percent}），主要是 {op_type}。多数已用满某条流水，只有减少计算量才能明显缩短。"
unadvised_kernels:
  en: "Kernels take {part_ns:duration} a step ({share:percent}), chiefly {op_type}. That is the model's own work; without hardware counters, nothing shows whether it could run faster."
  zh: "算子每个迭代耗时 {part_ns:duration}（{share:percent}），主要是 {op_type}。这是模型自身的计算；没有硬件计数器，无法判断能否更快。"
unadvised_summary:
  en: "Computing takes {part_ns:duration} a step ({share:percent}). No kernels were kept, so it is not judged."
  zh: "计算每个迭代耗时 {part_ns:duration}（{share:percent}）。未保留算子数据，因此不作判断。"
unadvised_communication:
  en: "Communication takes {part_ns:duration} a step ({share:percent}). Without all members or their links, nothing tells its transfers from its waiting."
  zh: "通信每个迭代耗时 {part_ns:duration}（{share:percent}）。缺少全部成员或链路数据，无法区分传输与等待。"
unadvised_waiting:
  en: "Communication takes {part_ns:duration} a step ({share:percent}). Most is waiting that ranks of equal speed would have too."
  zh: "通信每个迭代耗时 {part_ns:duration}（{share:percent}）。其中大部分是即使各 rank 速度相同也会存在的等待。"
unadvised_transfers:
  en: "Communication takes {part_ns:duration} a step ({share:percent}). The next kernels need what it moves, as in tensor parallelism, or hiding it would save little."
  zh: "通信每个迭代耗时 {part_ns:duration}（{share:percent}）。后续算子依赖其结果（如张量并行），或将其隐藏的收益很小。"
unadvised_unrecorded:
  en: "No kernel was recorded for {part_ns:duration} a step ({share:percent}), but the device may have been busy or waiting for other ranks. That is not known to be idle time."
  zh: "每个迭代有 {part_ns:duration}（{share:percent}）没有算子记录，但设备可能在工作或等待其他 rank，不能确定为空闲。"
unadvised_device:
  en: "The device idles {part_ns:duration} a step ({share:percent}), mostly in short gaps between tasks that were already launched. Only fewer kernels would shorten that."
  zh: "设备每个迭代空闲 {part_ns:duration}（{share:percent}），主要是已下发任务之间的短间隙。只有减少算子数量才能缩短。"
unadvised_barriers:
  en: "The device idles {part_ns:duration} a step ({share:percent}), mostly while its host waits for other hosts at a barrier."
  zh: "设备每个迭代空闲 {part_ns:duration}（{share:percent}），主要是 host 在 barrier 处等待其他 host。"
unadvised_idle:
  en: "The device idles {part_ns:duration} a step ({share:percent}), but fixing any one cause would save little. The table idle_causes has them all."
  zh: "设备每个迭代空闲 {part_ns:duration}（{share:percent}），但消除任一原因的收益都很小。全部原因见 idle_causes 表。"
