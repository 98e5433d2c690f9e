slower_kernels:
  en: Rank {rank} takes {excess:percent} longer than its peers over the same kernels, in {held} of {steps} {steps:step/steps}.
  zh: rank {rank} 执行相同算子比同类 rank 慢 {excess:percent}（{steps} 个迭代中有 {held} 个）。
slower_in_summary:
  en: >-
    Rank {rank} computes {excess:percent} longer than its peers, in {held} of {steps} {steps:step/steps}. Only its summary was
    kept, which cannot tell slower kernels from more work.
  zh: rank {rank} 的计算时间比同类 rank 长 {excess:percent}（{steps} 个迭代中有 {held} 个）。它只保留了汇总数据，无法区分算子变慢还是工作量更大。
slow_by_own_test:
  en: Rank {rank} fails the test {test}, by {excess_ns:duration} of its own time.
  zh: rank {rank} 未通过 {test} 检查，自身多用 {excess_ns:duration}。
slow_some_kernels:
  en: >-
    Rank {rank} takes {excess:percent} longer than its peers over the same kernels, in {held} of {steps} {steps:step/steps}.
    Only some are slow, chiefly {operators:list}.
  zh: rank {rank} 执行相同算子比同类 rank 慢 {excess:percent}（{steps} 个迭代中有 {held} 个）。只有部分算子变慢，主要是 {operators:list}。
slow_clock:
  en: >-
    Rank {rank} takes {excess:percent} longer than its peers over the same kernels, in {held} of {steps} {steps:step/steps}.
    Its clock dropped to {mhz:.0f} MHz, against {normal_mhz:.0f} MHz elsewhere.
  zh: >-
    rank {rank} 执行相同算子比同类 rank 慢 {excess:percent}（{steps} 个迭代中有 {held} 个）。其频率降至 {mhz:.0f} MHz，其他 rank 为
    {normal_mhz:.0f} MHz。
slower_without_shapes:
  en: >-
    Rank {rank} takes {excess:percent} longer than its peers over kernels of the same names, in {held} of {steps} {steps:step/steps}.
    Their shapes were not recorded, so more work cannot be ruled out.
  zh: rank {rank} 执行同名算子比同类 rank 慢 {excess:percent}（{steps} 个迭代中有 {held} 个）。未记录 shape，因此不能排除其工作量更大。
slow_class:
  en: Rank {rank} has {cores} AI Cores where faster peers have {normal_cores}, and takes {excess:percent} longer over the same kernels.
  zh: rank {rank} 有 {cores} 个 AI Core，而较快的同类 rank 有 {normal_cores} 个；执行相同算子慢 {excess:percent}。
stall_data_loading:
  en: The host of rank {rank} takes {excess_ns:duration} longer than its peers', in {held} of {steps} {steps:step/steps}, while it loads data in {call}.
  zh: rank {rank} 的 host 比同类 rank 多耗时 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），其间在 {call} 中加载数据。
stall_garbage_collection:
  en: The host of rank {rank} takes {excess_ns:duration} longer than its peers', in {held} of {steps} {steps:step/steps}, during garbage collection ({call}).
  zh: rank {rank} 的 host 比同类 rank 多耗时 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），其间在进行垃圾回收（{call}）。
stall_compiling:
  en: The host of rank {rank} takes {excess_ns:duration} longer than its peers', in {held} of {steps} {steps:step/steps}, while it compiles in {call}.
  zh: rank {rank} 的 host 比同类 rank 多耗时 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），其间在 {call} 中编译。
stall_launching:
  en: The host of rank {rank} takes {excess_ns:duration} longer than its peers', in {held} of {steps} {steps:step/steps}, spread over its launches.
  zh: rank {rank} 的 host 比同类 rank 多耗时 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），分散在各次算子下发中。
stall_synchronising:
  en: The host of rank {rank} takes {excess_ns:duration} longer than its peers', in {held} of {steps} {steps:step/steps}, as it synchronises in {call}.
  zh: rank {rank} 的 host 比同类 rank 多耗时 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），其间在 {call} 中同步。
stall_other:
  en: The host of rank {rank} takes {excess_ns:duration} longer than its peers', in {held} of {steps} {steps:step/steps}, most of it in {call}.
  zh: rank {rank} 的 host 比同类 rank 多耗时 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），主要在 {call} 中。
stall_unknown:
  en: The device of rank {rank} idles {excess_ns:duration} more than its peers', in {held} of {steps} {steps:step/steps}. No recorded host call explains it.
  zh: rank {rank} 的设备比同类 rank 多空闲 {excess_ns:duration}（{steps} 个迭代中有 {held} 个），已记录的 host 调用无法解释。
slow_one_link:
  en: The {transport} link from rank {src} to rank {dst} moves {gb_per_s:.1f} GB/s, against {normal:.1f} on like links, in {held} of {steps} {steps:step/steps}.
  zh: rank {src} 到 rank {dst} 的 {transport} 链路带宽为 {gb_per_s:.1f} GB/s，同类链路为 {normal:.1f}（{steps} 个迭代中有 {held} 个）。
slow_many_links:
  en: >-
    {count} slow links meet at rank {rank}. The worst, {src} to {dst} over {transport}, moves {gb_per_s:.1f} GB/s
    against {normal:.1f} on like links, in {held} of {steps} {steps:step/steps}.
  zh: >-
    {count} 条慢链路交汇于 rank {rank}。最慢的是 {src} 到 {dst} 的 {transport} 链路，带宽 {gb_per_s:.1f} GB/s，同类链路为
    {normal:.1f}（{steps} 个迭代中有 {held} 个）。
slow_host:
  en: "On host {host}, {count} of {captured} ranks are slow ({ranks:ranges}): look at the machine."
  zh: 主机 {host} 的 {captured} 个 rank 中有 {count} 个变慢（{ranks:ranges}），请检查这台机器。
slow_host_class:
  en: "On host {host}, {count} of {captured} ranks ({ranks:ranges}) have devices of a slower class."
  zh: 主机 {host} 的 {captured} 个 rank 中有 {count} 个（{ranks:ranges}）使用较慢的一类设备。
stage_heavier:
  en: Stage {stage} ({ranks:rank/ranks} {ranks:ranges}) computes {computing:duration} a step, {excess:percent} more than the median stage's {normal:duration}.
  zh: stage {stage}（rank {ranks:ranges}）每个迭代计算 {computing:duration}，比中位 stage 的 {normal:duration} 多 {excess:percent}。
stage_heavier_of_two:
  en: Stage {stage} ({ranks:rank/ranks} {ranks:ranges}) computes {computing:duration} a step, {excess:percent} more than the other stage's {normal:duration}.
  zh: stage {stage}（rank {ranks:ranges}）每个迭代计算 {computing:duration}，比另一个 stage 的 {normal:duration} 多 {excess:percent}。
stage_slower:
  en: >-
    Stage {stage} ({ranks:rank/ranks} {ranks:ranges}) computes {computing:duration} a step, {excess:percent} more than the median
    stage's {normal:duration}. It is slower even at equal shapes, so check its devices too.
  zh: >-
    stage {stage}（rank {ranks:ranges}）每个迭代计算 {computing:duration}，比中位 stage 的 {normal:duration} 多
    {excess:percent}。shape 相同时它也更慢，请同时检查其设备。
operation_trace:
  en: Each step has its own clock, so the steps are laid end to end. Gaps may hide waits, so they are not replayed.
  zh: 每个迭代各有时钟，因此各迭代首尾相接排列。间隙中可能含有等待，因此不参与回放。
group_unmatched:
  en: "{count} {count:collective/collectives} of {ranks:rank/ranks} {ranks:ranges} in group {group} {count:fits/fit} no other member's times, so their waiting is not known."
  zh: 通信组 {group} 中 rank {ranks:ranges} 的 {count} 个集合通信与其他成员的时间对不上，无法得知其等待时间。

verdict_slow_rank:
  en: Rank {ranks:ranges} holds the job back.
  zh: rank {ranks:ranges} 拖慢了整个任务。
verdict_slow_ranks:
  en: Ranks {ranks:ranges} hold the job back.
  zh: rank {ranks:ranges} 拖慢了整个任务。
verdict_slower_class:
  en: >-
    The job mixes two classes of device. Those with {cores} AI Cores ({ranks:rank/ranks} {ranks:ranges}) hold back those with {normal_cores}.
  zh: 作业混用了两类设备：有 {cores} 个 AI Core 的设备（rank {ranks:ranges}）拖慢了有 {normal_cores} 个的设备。
verdict_slow_at_no_cost:
  en: "{ranks:Rank/Ranks} {ranks:ranges} {ranks:is/are} slower than {ranks:its/their} peers, but the job has slack there and loses nothing by it now."
  zh: rank {ranks:ranges} 比同类 rank 慢，但作业在此处有余量，目前没有因此损失时间。
verdict_links_unexamined:
  en: >-
    No rank computes slowly or stalls, but {communication:percent} of the capture is communication whose links were not
    recorded. This capture cannot tell whether a link is slow.
  zh: 没有 rank 计算慢或停顿，但采集时长的 {communication:percent} 是未记录链路的通信。本次采集无法判断是否有慢链路。
verdict_slow_stage:
  en: No rank is at fault, but pipeline stage {stages:ranges} is heavier than the others.
  zh: 没有故障 rank，但流水线 stage {stages:ranges} 的负载比其他 stage 重。
verdict_uneven_shapes:
  en: No rank is at fault, but data or experts are spread unevenly. Peers work on different shapes and wait for each other.
  zh: 没有故障 rank，但数据或专家负载不均：同类 rank 处理的 shape 不同，彼此等待。
verdict_uneven_data:
  en: No rank is at fault, but the work of peers varies, as with uneven data or experts, and they wait for each other.
  zh: 没有故障 rank，但同类 rank 的工作量不一（如数据或专家负载不均），彼此等待。
verdict_slow_network:
  en: No single rank is at fault, but the network is slow on most links.
  zh: 没有单个故障 rank，但网络的多数链路都慢。
verdict_mostly_waits_for_absent:
  en: >-
    This capture cannot tell which rank is slow. Most of the step ({share:percent}) is a wait for the {missing} {missing:rank/ranks}
    not captured, which may only have started profiling later. Capture all ranks, over several steps.
  zh: 本次采集无法判断哪个 rank 慢。迭代的大部分时间（{share:percent}）在等待未采集的 {missing} 个 rank，它们也可能只是较晚开始采集。请采集全部 rank 的多个迭代。
verdict_waits_for_absent:
  en: >-
    This capture cannot tell which rank is slow. Up to {share:percent} of it is a wait for the {missing} {missing:rank/ranks} not
    captured, which may be slow or may only have started profiling later. Capture all ranks.
  zh: 本次采集无法判断哪个 rank 慢。至多 {share:percent} 的时间在等待未采集的 {missing} 个 rank，它们可能较慢，也可能只是较晚开始采集。请采集全部 rank。
verdict_too_few_ranks:
  en: This capture cannot tell whether a rank is slow. That takes the computing times of at least two ranks.
  zh: 本次采集无法判断是否存在慢 rank：至少需要两个 rank 的计算耗时。
verdict_ranks_without_data:
  en: This capture cannot tell whether a rank is slow. {unmeasured} of its {captured} ranks recorded no computing.
  zh: 本次采集无法判断是否存在慢 rank：{captured} 个 rank 中有 {unmeasured} 个没有计算记录。
verdict_no_peers:
  en: This capture cannot tell whether a rank is slow. No two of its ranks do work that can be compared.
  zh: 本次采集无法判断是否存在慢 rank：没有两个 rank 的工作可以相互比较。
verdict_no_communication:
  en: No rank's kernels are slow, but with no communication recorded this capture cannot tell who waits for whom.
  zh: 没有 rank 的算子变慢，但没有通信记录，本次采集无法判断谁在等待谁。
verdict_poor_replay:
  en: No rank stands out, but the ranks' communication does not fit together, so this capture cannot tell that all is well.
  zh: 没有异常的 rank，但各 rank 的通信记录彼此对不上，本次采集无法确认任务正常。
verdict_size_unknown:
  en: >-
    The {captured} ranks captured are alike, but {communication:percent} of the capture is communication, and nothing
    says how many ranks the job has. This capture cannot tell transfers from waiting for others; one that records links can.
  zh: 已采集的 {captured} 个 rank 表现一致，但采集时长的 {communication:percent} 是通信，且无法得知任务共有多少 rank。本次采集无法区分传输与等待其他 rank，需要记录链路的采集。
verdict_late_start:
  en: >-
    This capture cannot tell whether a host stalls. Rank {late_rank} began {late:duration} after its peers, and nothing
    records why: its host stalled, or its profiler started later. Capture several steps, with CPU activity.
  zh: 本次采集无法判断 host 是否停顿。rank {late_rank} 比同类 rank 晚 {late:duration} 开始，且没有记录说明原因：可能是 host 停顿，也可能是较晚开始采集。请开启 CPU 采集并采集多个迭代。
verdict_hosts_scatter:
  en: >-
    This capture cannot tell whether a host is slow. That of rank {slow_rank} takes {excess:duration} longer than most, but
    they all differ so widely that one step cannot tell it from chance. Capture several steps, with CPU activity.
  zh: 本次采集无法判断是否有慢 host。rank {slow_rank} 的 host 比多数 rank 多用 {excess:duration}，但各 host 差异很大，仅凭一个迭代无法排除偶然因素。请开启 CPU 采集并采集多个迭代。
verdict_healthy_after_late_start:
  en: >-
    No rank is slow once under way. Rank {late_rank} began {late:duration} after its peers, and nothing records why: its
    host stalled once, or its profiler started later.
  zh: 开始运行后没有慢 rank。rank {late_rank} 比同类 rank 晚 {late:duration} 开始，且没有记录说明原因：可能是 host 停顿了一次，也可能是较晚开始采集。
verdict_healthy_size_unknown:
  en: >-
    None of the {captured} ranks captured is slow. Nothing says how many ranks the job has: if it has more, their
    communication may include waiting for those. Links were not checked.
  zh: 已采集的 {captured} 个 rank 都不慢。无法得知任务共有多少 rank：若还有其他 rank，通信耗时中可能含有对它们的等待。未检查链路。
verdict_healthy_as_captured:
  en: None of the {captured} ranks captured is slow, and nothing shows them waiting for a rank that was not captured.
  zh: 已采集的 {captured} 个 rank 都不慢，也没有迹象表明它们在等待未采集的 rank。
verdict_healthy_without_links:
  en: No rank computes slowly or stalls. Links were not recorded, so they were not checked.
  zh: 没有 rank 计算慢或停顿。未记录链路信息，因此未检查链路。
verdict_healthy:
  en: No rank is slow.
  zh: 没有慢 rank。
