passes_heading: {en: Passes (counted over all ranks), zh: 前向（全部 rank 合计）}
passes_kind: {en: kind, zh: 类型}
passes_count: {en: passes, zh: 次数}
passes_tokens: {en: tokens, zh: token 数}
passes_median: {en: median, zh: 中位数}
passes_p99: {en: p99, zh: p99}
passes_between: {en: idle before, zh: 之前空闲}
passes_share: {en: share, zh: 占比}
value_prefill: {en: prefill, zh: prefill}
value_decode: {en: decode, zh: decode}
value_mixed: {en: mixed, zh: 混合}
value_draft: {en: draft, zh: 草稿}
value_dummy: {en: dummy, zh: 空跑}
value_graph: {en: graph, zh: 图模式}
value_piecewise: {en: piecewise graph, zh: 分段图模式}
value_eager: {en: eager, zh: eager}
value_cut: {en: partial, zh: 不完整}
passes_anatomy: {en: "The median pass ({kind})", zh: "中位前向（{kind}）"}
passes_parts:
  en: >-
    {before_ns:duration} before the layers ({before_idle_ns:duration} idle), {layers_ns:duration} in {layers:,} {layers:layer/layers}
    ({layers_idle_ns:duration} idle), {after_ns:duration} after them ({after_idle_ns:duration} idle).
  zh: >-
    进入各层之前 {before_ns:duration}（空闲 {before_idle_ns:duration}），{layers:,} 层共 {layers_ns:duration}（空闲 {layers_idle_ns:duration}），之后
    {after_ns:duration}（空闲 {after_idle_ns:duration}）。
passes_layer: {en: "One layer: {roles}.", zh: "每层：{roles}。"}
role_attention: {en: attention, zh: 注意力}
role_product: {en: matrix products, zh: 矩阵乘}
role_experts: {en: experts, zh: 专家}
role_routing: {en: routing, zh: 路由}
role_exchange: {en: dispatch and combine, zh: dispatch 与 combine}
role_communication: {en: communication, zh: 通信}
role_norm: {en: norms, zh: 归一化}
role_embedding: {en: embedding, zh: 嵌入}
role_sampling: {en: sampling, zh: 采样}
role_other: {en: other, zh: 其他}
passes_idle_workers:
  en: >-
    {ranks:Rank/Ranks} {ranks:ranges} had no requests in {share:percent} of the passes, and ran dummy ones so that the group could go on. That is no fault
    of a rank; check how requests are spread over the data-parallel workers.
  zh: rank {ranks:ranges} 在 {share:percent} 的前向中没有请求，只是空跑以与组内保持同步。这不是 rank 的故障；请检查请求在各数据并行 worker 之间的分配。
passes_unasked:
  en: "{share:percent} of the time is idle before a prefill or a dummy pass. The server may have had no requests then, which is no fault of its host."
  zh: 有 {share:percent} 的时间是 prefill 或空跑之前的空闲。那时服务可能没有请求，这不是 host 的问题。
passes_experts: {en: Experts, zh: 专家}
passes_expert_waiting:
  en: "{share:percent} of the time in dispatch and combine is waiting for other ranks, {mean_wait_ns:duration} on a rank."
  zh: dispatch 和 combine 的时间中有 {share:percent} 是等待其他 rank，平均每个 rank {mean_wait_ns:duration}。
passes_peers_unseen: {en: Capture the other ranks of the group to see which is late., zh: 采集组内其他 rank 才能看出是谁迟到。}
passes_late_rank: {en: "Rank {late_rank} is the late one, by {most_late_ns:duration} in all.", zh: "迟到的是 rank {late_rank}，累计 {most_late_ns:duration}。"}
passes_no_late_rank: {en: No one rank is the late one., zh: 没有固定迟到的 rank。}
passes_expert_balance:
  en: The busiest experts are those of rank {rank} in layer {layer}, at {most_load:.2f} times the mean of the ranks.
  zh: 负载最高的是 rank {rank} 第 {layer} 层的专家，为各 rank 均值的 {most_load:.2f} 倍。
passes_experts_even: {en: The experts' load is even over the ranks in every layer., zh: 每一层的专家负载在各 rank 之间都是均衡的。}
fix_uneven_requests:
  en: Spread requests evenly over the data-parallel workers. If expert_layers shows uneven experts, turn on the server's expert load balancing.
  zh: 将请求均匀分配到各数据并行 worker。若 expert_layers 显示专家负载不均，请开启服务的专家负载均衡。
fix_synchronising_server:
  en: Let the scheduler prepare the next batch while the device runs this one, so that the host need not wait for the sampled tokens first.
  zh: 让调度器在设备执行当前批次时准备下一批次，使 host 不必先等待采样结果。
fix_eager_server:
  en: "Decode in one graph, so that the host launches once a pass. In vLLM, set cudagraph_mode to FULL_DECODE_ONLY and do not enforce eager mode."
  zh: 将 decode 整体放入一张图，使 host 每次前向只下发一次。vLLM 中可将 cudagraph_mode 设为 FULL_DECODE_ONLY，且不要强制 eager 模式。
steps_inferred:
  en: "{ranks:Rank/Ranks} {ranks:ranges} {ranks:has/have} no step marks, so {ranks:its/their} steps were found from {ranks:its/their} kernels."
  zh: rank {ranks:ranges} 没有迭代标记，迭代是根据算子推断的。
steps_inferred_without_cpu:
  en: >-
    {ranks:Rank/Ranks} {ranks:ranges} {ranks:has/have} no step marks, so {ranks:its/their} steps were found from {ranks:its/their} kernels. Steps are marked on the host: add ProfilerActivity.CPU to
    the activities.
  zh: rank {ranks:ranges} 没有迭代标记，迭代是根据算子推断的。迭代在 host 侧标记：请在 activities 中加入 ProfilerActivity.CPU。
compare_unlike_passes:
  en: >-
    Passes of a kind and size that both runs have hold only {share:percent} of the time, so the change says little. Capture both under
    the same load and at the same profiler level.
  zh: 两次运行中类型和大小都相同的前向只占 {share:percent} 的时间，因此这一变化说明不了什么。请在相同负载和相同采集级别下采集。
compare_passes_heading: {en: "Passes of one kind and size: how many, and their median", zh: 同类型同大小的前向：次数与中位数}
compare_pass: {en: "{kind}, {tokens:,} {tokens:token/tokens}", zh: "{kind}，{tokens:,} 个 token"}
section_passes: {en: Passes, zh: 前向}
section_passes_note: {en: "The server's forward passes, by kind.", zh: 服务的各次前向，按类型划分。}
figure_pass_kinds: {en: Passes by kind, zh: 各类型的前向}
figure_pass_kinds_note: {en: "Medians over all ranks, without the first pass of a kind.", zh: 全部 rank 的中位数，不含每种类型的第一次前向。}
figure_passes_in_time: {en: Passes in time, zh: 前向时间线}
figure_passes_in_time_note: {en: The device idles in the gaps. Click a pass to open it., zh: 空隙处设备空闲。点击某次前向可查看详情。}
figure_layer_costs: {en: What a layer costs, zh: 每层的开销}
figure_layer_costs_note: {en: Dispatch and combine include their waiting., zh: dispatch 与 combine 包含其等待时间。}
figure_expert_layers: {en: Expert load, zh: 专家负载}
figure_expert_layers_note: {en: "Time in each rank's experts, over the mean of the ranks in that layer.", zh: 各 rank 专家的耗时与该层各 rank 均值之比。}
figure_kernel_waits: {en: Waiting inside kernels, zh: 算子内部的等待}
figure_kernel_waits_note: {en: The late rank waits least., zh: 迟到的 rank 等待最少。}
column_mode: {en: Mode, zh: 模式}
column_passes: {en: Passes, zh: 前向次数}
column_tokens: {en: Tokens, zh: token 数}
column_median_ns: {en: Median, zh: 中位数}
column_between_ns: {en: Idle before, zh: 之前空闲}
column_before_ns: {en: Before the layers, zh: 各层之前}
column_layers_ns: {en: In the layers, zh: 各层之内}
column_layers_idle_ns: {en: Idle in them, zh: 其中空闲}
column_after_ns: {en: After them, zh: 各层之后}
column_layer: {en: Layer, zh: 层}
column_attention_ns: {en: Attention, zh: 注意力}
column_product_ns: {en: Matrix products, zh: 矩阵乘}
column_experts_ns: {en: Experts, zh: 专家}
column_exchange_ns: {en: Dispatch and combine, zh: dispatch 与 combine}
column_other_kernels_ns: {en: Other kernels, zh: 其他算子}
column_load: {en: Load, zh: 负载}
column_last_calls: {en: Came last, zh: 最后到达次数}
column_came_late_ns: {en: Late by, zh: 迟到时长}
column_layer_costs_axis: {en: Time in a pass, zh: 每次前向的耗时}
column_passes_in_time_axis: {en: Time, zh: 时间}
