memory_microseconds:
  en: Its timestamps are microseconds, whatever the header says, and were read so.
  zh: 时间戳实际为微秒（与表头不符），已按微秒读取。
memory_ids_repeat:
  en: Its IDs repeat or are missing, so events were put in order by their timestamps.
  zh: ID 重复或缺失，事件已按时间戳排序。
memory_several_processes:
  en: Holds {count:,} processes. They are one rank here; the column `process` tells them apart.
  zh: 包含 {count:,} 个进程。此处视为一个 rank，可用 `process` 列区分。
memory_frees_unmatched:
  en: "{count:,} {count:free/frees} {count:has/have} no allocation: tracing began late, or events are missing. Those blocks have no lifetime."
  zh: "{count:,} 次释放没有对应的申请：采集开始较晚或事件缺失。这些内存块没有生命周期。"
memory_used_disagrees:
  en: >-
    At {count:,} {count:event/events}, the use that {pool} reports does not follow from the events. Its peak is the one reported,
    and may not match its blocks.
  zh: 有 {count:,} 个事件处 {pool} 报告的使用量与事件不符。峰值取其报告值，可能与内存块之和不一致。
memory_heading: {en: Memory, zh: 内存}
memory_fullest:
  en: The most taken from a device is {peak_bytes:size}, on rank {rank}.
  zh: rank {rank} 占用的设备内存最多，为 {peak_bytes:size}。
memory_nearest:
  en: "Rank {rank} came nearest its limit: {peak_bytes:size} of {capacity_bytes:size} ({share:percent})."
  zh: rank {rank} 最接近上限：{peak_bytes:size} / {capacity_bytes:size}（{share:percent}）。
memory_ran_out: {en: "Rank {rank} ran out of memory.", zh: "rank {rank} 内存耗尽。"}
memory_peak:
  en: "{pool} on rank {rank} peaks at {peak_bytes:size}, and ends with {end_bytes:size} in use."
  zh: rank {rank} 的 {pool} 峰值为 {peak_bytes:size}，结束时仍在使用 {end_bytes:size}。
memory_reserved:
  en: It reserved {peak_reserved_bytes:size}, {fragmentation:percent} of which even the peak did not use.
  zh: 共预留 {peak_reserved_bytes:size}，其中 {fragmentation:percent} 在峰值时也未使用。
memory_holder:
  en: "The largest part of that peak is from {holder}: {bytes:size}."
  zh: 峰值中最大的部分来自 {holder}：{bytes:size}。
memory_leak:
  en: >-
    {pool} leaks on rank {rank}: {blocks:,} {blocks:block/blocks} of {bytes:size} in all, from {steps:step/steps} {steps:ranges}, {blocks:is/are} never
    released. Most come from {origin}.
  zh: rank {rank} 的 {pool} 存在泄漏：迭代 {steps:ranges} 申请的 {blocks:,} 个内存块（共 {bytes:size}）一直未释放，主要来自 {origin}。
memory_use_grows:
  en: >-
    {pool} leaks on rank {rank}: its use grows by {step_growth:size} a step, from {start:size} after step {first_step} to
    {end:size} after step {last_step}.
  zh: rank {rank} 的 {pool} 存在泄漏：使用量每个迭代增长 {step_growth:size}，由迭代 {first_step} 后的 {start:size} 增至迭代 {last_step} 后的 {end:size}。
memory_blocks_grow:
  en: >-
    {pool} leaks on rank {rank}: its use grows by {step_growth:size} a step, from {start:size} after step {first_step} to
    {end:size} after step {last_step}. Most of what the later steps left comes from {origin}.
  zh: >-
    rank {rank} 的 {pool} 存在泄漏：使用量每个迭代增长 {step_growth:size}，由迭代 {first_step} 后的 {start:size} 增至迭代
    {last_step} 后的 {end:size}。后续迭代留下的内存主要来自 {origin}。
memory_fragmentation:
  en: >-
    {pool} on rank {rank} reserves {step_growth:size} more in each step without using more, from {start:size} after step
    {first_step} to {end:size} after step {last_step}. That is fragmentation, not a leak.
  zh: >-
    rank {rank} 的 {pool} 每个迭代多预留 {step_growth:size} 而使用量并未增加，由迭代 {first_step} 后的 {start:size} 增至迭代
    {last_step} 后的 {end:size}。这是内存碎片，而非泄漏。
memory_unsteady:
  en: >-
    {pool} on rank {rank} holds {growth_bytes:size} more after step {last_step} than after step {first_step}, but did not grow
    steadily. More steps would tell warming up from a leak or fragmentation.
  zh: >-
    rank {rank} 的 {pool} 在迭代 {last_step} 后比迭代 {first_step} 后多占用 {growth_bytes:size}，但并非持续增长。
    需要更多迭代才能区分预热与泄漏或碎片。
memory_ranks_unjudged:
  en: "{ranks:Rank/Ranks} {ranks:ranges} {ranks:has/have} no three whole steps of memory, so a leak there would not show. The others do not grow steadily."
  zh: rank {ranks:ranges} 没有三个完整迭代的内存数据，其泄漏无法显现。其他 rank 未持续增长。
memory_no_leak: {en: Neither use nor reservations grow from step to step., zh: 使用量和预留量均未随迭代增长。}
memory_too_few_steps:
  en: Leaks cannot be told from what training keeps without three whole steps, or a sound run to compare with.
  zh: 需要三个完整的迭代或一次可供比对的正常运行，才能区分泄漏与训练常驻内存。
memory_idle:
  en: "{blocks:,} {blocks:block/blocks} of {bytes:size} in all {blocks:was/were} held without use; see idle_memory."
  zh: "{blocks:,} 个内存块（共 {bytes:size}）被占用而未使用；见 idle_memory。"
memory_peak_row: {en: peak, zh: 峰值}
memory_reserved_row: {en: reserved, zh: 预留}
memory_end_row: {en: at the end, zh: 结束时}
memory_leaked_heading:
  en: "Kept at the end beyond the base: {blocks:,} {blocks:block/blocks}, {bytes:,} bytes"
  zh: 结束时比基线多保留：{blocks:,} 个内存块，{bytes:,} 字节
memory_operators_heading: {en: Allocated by operator, zh: 各算子申请的内存}
fix_memory_leak:
  en: Find what still refers to these tensors, such as a list of losses that were not detached. `memory_leaks` lists the blocks.
  zh: 请查找仍在引用这些张量的对象，例如保存了未 detach 的 loss 的列表。`memory_leaks` 列出了这些内存块。
fix_memory_growth:
  en: Look for a tensor that is extended in every step, as by concatenation, and for a list or cache that keeps tensors. `memory_lifetimes` has each block.
  zh: 请查找每个迭代都在变大的张量（如通过拼接），以及保存张量的列表或缓存。`memory_lifetimes` 列出了每个内存块。
fix_memory_outside_pools:
  en: The growth is outside the framework's pools. `memory_owners` shows which CANN module holds it.
  zh: 增长发生在框架的内存池之外。`memory_owners` 给出了占用它的 CANN 模块。
fix_fragmentation:
  en: Set PYTORCH_NPU_ALLOC_CONF=expandable_segments:True, so that freed memory can serve blocks of other sizes.
  zh: 请设置 PYTORCH_NPU_ALLOC_CONF=expandable_segments:True，使已释放的内存可用于其他大小的内存块。
fix_fragmentation_by_shapes:
  en: Pad or bucket the inputs to a few shapes, so that freed blocks fit later requests.
  zh: 请将输入填充或分桶为少数几种 shape，使已释放的内存块能满足后续申请。
memory_cannot_tell: {en: "Cannot tell whether more is kept than in the base, as not all could be compared", zh: 部分内容未能比对，无法判断是否比基线多保留了内存}
need_memory_steps:
  en: Capture three or more steps with profile_memory=True, or with msMemScope.
  zh: 请用 profile_memory=True 或 msMemScope 采集至少三个迭代。
figure_traced_memory: {en: Pools over time, zh: 各内存池随时间的变化}
figure_traced_memory_note:
  en: The six fullest ranks. Of each 300th of the capture, the peak and the last event are drawn.
  zh: 占用最多的 6 个 rank。每 1/300 采集时长内只绘制峰值和最后一个事件。
figure_pools: {en: Pools, zh: 内存池}
figure_pools_note: {en: "HAL holds the other pools, so do not add them.", zh: HAL 包含其他内存池，请勿相加。}
figure_memory_at_peak: {en: Live at the peak, zh: 峰值时存活的内存}
figure_memory_leaks: {en: Leaked blocks, zh: 泄漏的内存块}
figure_pool_changes: {en: Peak of each pool, zh: 各内存池的峰值}
figure_leaked_blocks: {en: Kept at the end beyond the base, zh: 结束时比基线多保留的内存块}
figure_operator_memory_changes: {en: Allocated by operator, zh: 各算子申请的内存}
column_pool: {en: Pool, zh: 内存池}
column_owner: {en: Owner, zh: 归属}
column_operator: {en: Operator, zh: 算子}
column_stack: {en: Stack, zh: 调用栈}
column_peak_bytes: {en: Peak in use, zh: 使用峰值}
column_peak_reserved_bytes: {en: Peak reserved, zh: 预留峰值}
column_unused_share: {en: Never used, zh: 未使用}
column_held_bytes: {en: Size, zh: 大小}
column_end_bytes: {en: At the end, zh: 结束时}
