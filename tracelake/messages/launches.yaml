launch_no_counters:
  en: "{count:,} {count:launch has/launches have} no pipe counters, so nothing shows what bounds {count:it/them}. Profile with `msprof op --aic-metrics=Default`, and copy the whole folder."
  zh: "{count:,} 次下发没有流水计数器，无法判断瓶颈。请用 `msprof op --aic-metrics=Default` 采集，并拷贝整个目录。"
launch_try: {en: "Try: {advice}", zh: "建议：{advice}"}

try_short:
  en: Fuse it with its neighbours, or profile a larger shape. At {duration_ns:duration}, starting the kernel is much of its time.
  zh: 将其与相邻算子融合，或采集更大的 shape。耗时仅 {duration_ns:duration}，kernel 启动开销占了很大一部分。
try_idle_cores:
  en: Split the work into more blocks, with SetBlockDim in the tiling. It has {blocks} for the chip's {cores} cores.
  zh: 在 tiling 中用 SetBlockDim 切分出更多 block。芯片有 {cores} 个核，当前只有 {blocks} 个 block。
try_few_blocks:
  en: Split the work into more blocks, with SetBlockDim in the tiling. It has {blocks}, and a 910B has 20 cores or more.
  zh: 在 tiling 中用 SetBlockDim 切分出更多 block。当前只有 {blocks} 个，而 910B 至少有 20 个核。
try_uneven_cores:
  en: Spread the remainder of the tiling over all blocks. Block {slowest_block} runs {imbalance:percent} longer than the mean, and the launch waits for it.
  zh: 将 tiling 的尾块均摊到所有 block。block {slowest_block} 比均值多运行 {imbalance:percent}，整个算子都在等它。
try_slow_copies:
  en: >-
    Copy larger contiguous tiles, aligned to 512 bytes. While it works, {busiest_pipe} moves {copy_gb_per_s:figure} GB/s a core,
    {path_share:percent} of its path's peak.
  zh: 每次搬运更大的连续数据块，并按 512 字节对齐。{busiest_pipe} 工作时每核带宽为 {copy_gb_per_s:figure} GB/s，仅为通路峰值的 {path_share:percent}。
try_conflicts:
  en: Pad or move the tensors in the unified buffer, so that an instruction's operands lie in different banks. Conflicts take {conflict_share:percent} of the time.
  zh: 调整张量在 UB 中的位置或加 padding，使同一指令的操作数落在不同的 bank。冲突占用了 {conflict_share:percent} 的时间。
try_scalar:
  en: >-
    Use larger tiles, so that fewer instructions are issued. Work out indices and sizes in the host's tiling, and replace loops over
    GetValue and SetValue with vector instructions.
  zh: 使用更大的 tile 以减少指令数；在 host 侧 tiling 中算好下标和大小；用向量指令代替 GetValue、SetValue 循环。
try_overlap:
  en: Give each queue two buffers in InitBuffer, so that copying overlaps computing, and remove barriers that are not needed. The pipes wait for one another.
  zh: 在 InitBuffer 中为每个队列分配两块缓冲，使搬运与计算重叠，并去掉不必要的同步。当前各流水在互相等待。
try_vector:
  en: Issue fewer vector instructions, by fusing steps, dropping casts and filling each repeat's mask; or use a 16-bit type.
  zh: 通过合并计算步骤、去掉多余的类型转换、用满每次 repeat 的 mask 来减少向量指令；或改用 16 位类型。
try_cube:
  en: Do less work on the cube, by avoiding padded tiles or with a narrower type. Better copying can win little.
  zh: 减少 cube 的计算量：避免 tile 的 padding，或使用更窄的数据类型。优化搬运的收益很小。
try_stores:
  en: Write less, by accumulating on the core and storing each result once, in its final type.
  zh: 减少写出量：在核内累加，每个结果只按最终类型写出一次。
try_l1_reuse:
  en: Use larger base tiles, so that what is moved from L1 to L0 serves more products.
  zh: 增大基本块，使从 L1 搬到 L0 的数据得到更多复用。
try_loads:
  en: Load less, by keeping what several tiles share on the core, or by fusing it with the kernel that makes its input.
  zh: 减少搬入量：将多个 tile 共用的数据常驻核内，或与生成其输入的算子融合。
try_missed_loads:
  en: >-
    Fuse it with the kernel that makes its input, or order the tiles so that data is used again while it is in L2.
    Only {l2_hit_rate:percent} of requests hit there.
  zh: 与生成其输入的算子融合，或调整 tile 顺序，使数据在仍位于 L2 时被复用。当前 L2 命中率仅为 {l2_hit_rate:percent}。

launches_slower:
  en: "The {kernels:kernel is/kernels are} {change:percent} slower: {base_us:,.2f} µs became {new_us:,.2f} µs."
  zh: "{kernels} 个算子变慢 {change:percent}：从 {base_us:,.2f} µs 变为 {new_us:,.2f} µs。"
launches_faster:
  en: "The {kernels:kernel takes/kernels take} {change:percent} less time: {base_us:,.2f} µs became {new_us:,.2f} µs."
  zh: "{kernels} 个算子的耗时减少 {change:percent}：从 {base_us:,.2f} µs 变为 {new_us:,.2f} µs。"
launches_noise:
  en: "No real change: {base_us:,.2f} µs became {new_us:,.2f} µs, within the {noise_ns:duration} that is allowed for noise."
  zh: 没有实质变化：从 {base_us:,.2f} µs 变为 {new_us:,.2f} µs，在 {noise_ns:duration} 的噪声容限内。
launches_cannot_tell:
  en: "{base_us:,.2f} µs became {new_us:,.2f} µs, but it cannot be told whether the code is the cause."
  zh: 从 {base_us:,.2f} µs 变为 {new_us:,.2f} µs，但无法判断是否由代码引起。
launches_scatter:
  en: Repeated launches scatter enough to explain {noise_ns:duration}.
  zh: 多次下发之间的波动足以解释 {noise_ns:duration}。
launches_clocks:
  en: "The clocks differ: the base ran at {base_mhz:,.0f} MHz and the new one at {new_mhz:,.0f} MHz. In cycles the change is {cycles}."
  zh: 两次的频率不同：基线为 {base_mhz:,.0f} MHz，新运行为 {new_mhz:,.0f} MHz。按周期数计，变化为 {cycles}。
launches_clock: {en: "Both ran at {new_mhz:,.0f} MHz.", zh: "两次的频率均为 {new_mhz:,.0f} MHz。"}
launches_no_clock: {en: "A clock was not recorded, so it may have changed too.", zh: 有一侧未记录频率，频率也可能发生了变化。}
launches_chips: {en: "The chips differ: {base_soc} and {new_soc}.", zh: "两次的芯片不同：{base_soc} 与 {new_soc}。"}
launches_renamed: {en: "The base calls it {base_name}.", zh: "它在基线中名为 {base_name}。"}
launches_unpaired:
  en: "Only this side has {count:,} {count:kernel/kernels}, such as {kernel}. Pair two names with --op_name_map."
  zh: "有 {count:,} 个算子只出现在这一侧，如 {kernel}。可用 --op_name_map 配对名称。"
launches_bound_now:
  en: "It is now bound by {bound}. The busiest pipe, {new_pipe}, works {new_pipe_share:percent} of the time."
  zh: 当前瓶颈为{bound}。最忙的流水 {new_pipe} 利用率为 {new_pipe_share:percent}。
launches_bound_before:
  en: "It was bound by {bound}, with {base_pipe} at {base_pipe_share:percent}."
  zh: 此前瓶颈为{bound}，{base_pipe} 利用率为 {base_pipe_share:percent}。
launches_bound_unknown:
  en: The new profile has no pipe counters, so nothing shows what bounds it now. Profile with `msprof op --aic-metrics=Default`.
  zh: 新的采集没有流水计数器，无法判断当前瓶颈。请用 `msprof op --aic-metrics=Default` 采集。
launches_heading: {en: Kernel time, zh: 算子耗时}
launches_pipes: {en: "Pipes, on a mean core", zh: 流水（各核均值）}
launches_paths: {en: Memory paths, zh: 访存通路}
launches_cache: {en: Cache, zh: 缓存}
launches_cores: {en: Cores, zh: 核间负载}

value_busy_time: {en: Busy, zh: 忙碌时间}
value_busy_share: {en: Share of the time, zh: 利用率}
value_moved: {en: Moved, zh: 搬运量}
value_active_bandwidth: {en: Bandwidth while busy, zh: 工作时带宽}
value_hit_rate: {en: Hit rate, zh: 命中率}
value_missed: {en: Missed, zh: 未命中量}
value_cores_used: {en: Cores used, zh: 使用的核数}
value_longest_core: {en: Longest, zh: 最长耗时}
value_imbalance: {en: Longest above the mean, zh: 最长耗时高于均值}
value_blocks: {en: Blocks, zh: block 数}
section_launch_changes: {en: What changed, zh: 变化}
figure_launch_changes: {en: Kernels, zh: 算子}
figure_pipe_changes: {en: Busy time of each pipe, zh: 各流水的忙碌时间}
figure_path_changes: {en: Bytes over each path, zh: 各通路的搬运量}
figure_core_changes: {en: Cache and balance of cores, zh: 缓存与核间均衡}
column_launch_change_ns: {en: Change, zh: 变化}
column_pipe_changes_axis: {en: Busy on a mean core, zh: 各核平均忙碌时间}
column_path_changes_axis: {en: Moved by all cores, zh: 全部核的搬运量}
column_kernel: {en: Kernel, zh: 算子}
column_base_mhz: {en: Base MHz, zh: 基线频率（MHz）}
column_new_mhz: {en: New MHz, zh: 新频率（MHz）}
column_base_share: {en: Base, zh: 基线}
column_new_share: {en: New, zh: 新运行}
