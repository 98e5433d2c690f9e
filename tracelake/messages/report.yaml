# The HTML pages. A section, figure, column or word is found by its name: section_NAME, figure_NAME, column_NAME,
# value_NAME. The page's scripts word the messages control_*, so those take no units.
page_evidence: {en: See the evidence, zh: 查看证据}
page_rank: {en: "Rank {rank}", zh: "rank {rank}"}
page_rank_in_steps: {en: "Rank {rank} in {steps:step/steps} {steps:ranges}", zh: "rank {rank}，迭代 {steps:ranges}"}
page_overview: {en: Overview, zh: 概览}
page_theme: {en: Light or dark, zh: 切换深浅色}
page_other_language: {en: 中文, zh: English}
page_save: {en: Save as one file, zh: 另存为单个文件}
page_compare: {en: Compare, zh: 对比}
page_all_ranks: {en: all ranks, zh: 全部 rank}
page_all_steps: {en: all steps, zh: 全部迭代}
page_refused: {en: This page cannot be shown., zh: 无法显示此页面。}
page_no_launcher: {en: The capture does not record what launched this kernel., zh: 采集数据未记录是谁下发了此 kernel。}
page_no_host_call: {en: No recorded call lasts through half of this gap., zh: 没有任何已记录的调用覆盖这段空闲的一半以上。}
page_compare_title: {en: "From {base} to {new}", zh: "从 {base} 到 {new}"}
page_compare_sources: {en: "Base: {base} · New: {new}", zh: "基准：{base} · 对比方：{new}"}
page_own_work: {en: Own work differs, zh: 自身工作量不同}
page_cause_parts:
  en: "Of that, {own_ns:duration} is its own time on the mean rank, and {induced_ns:duration} is other ranks' waiting for it."
  zh: 其中 {own_ns:duration} 是它在各 rank 上的平均自身耗时，{induced_ns:duration} 是其他 rank 等待它的时间。
page_result: {en: Result, zh: 结果}
page_all: {en: Show all, zh: 查看全部}
page_gain: {en: Saved by fixing this, zh: 解决该问题可节省}
page_gain_of:
  en: "{gain_ns:duration} of {captured_ns:duration}"
  zh: "{captured_ns:duration} 中的 {gain_ns:duration}"
page_median_step: {en: of the median step, zh: 中位迭代}
page_per_step: {en: "{part_ns:duration} a step", zh: "每个迭代 {part_ns:duration}"}
page_top_findings: {en: "Top findings, and the most that each takes off a step", zh: 主要建议及每个迭代的最大收益}
page_no_findings: {en: No rule found anything in what was captured., zh: 在已采集的数据中，各规则均未发现问题。}
page_findings_failed: {en: The findings could not be built., zh: 优化建议未能生成。}
page_no_data_for: {en: "No data for: {titles:list}.", zh: "以下内容没有数据：{titles:list}。"}
page_left_out:
  en: This page holds the first {shown:,} of {count:,} rows. The SQL gives them all.
  zh: 本页只包含 {count:,} 行中的前 {shown:,} 行，运行 SQL 可得到全部。
page_not_built:
  en: This run was built before the tables for this existed. Run tracelake rebuild.
  zh: 构建此运行时还没有所需的表，请执行 tracelake rebuild。
page_failed: {en: "Could not be built: {error}", zh: "未能生成：{error}"}
page_copy_sql: {en: Copy SQL, zh: 复制 SQL}
page_copy_command: {en: Copy as a command, zh: 复制为命令}
page_no_script: {en: The figures need JavaScript., zh: 图表需要启用 JavaScript。}
page_footer:
  en: Written by tracelake {release}. Charts by plotly.js (MIT licence).
  zh: 由 tracelake {release} 生成，图表使用 plotly.js（MIT 许可）。
page_main_cause:
  en: "The largest cause is {cause}, with {change_ns:duration} a step."
  zh: 最主要的原因是 {cause}，每个迭代 {change_ns:duration}。
page_launch: {en: "{op_name} takes {duration_ns:duration}.", zh: "{op_name} 耗时 {duration_ns:duration}。"}
page_launch_compute:
  en: "{op_name} takes {duration_ns:duration}, bound by compute."
  zh: "{op_name} 耗时 {duration_ns:duration}，瓶颈在计算。"
page_launch_memory:
  en: "{op_name} takes {duration_ns:duration}, bound by memory."
  zh: "{op_name} 耗时 {duration_ns:duration}，瓶颈在访存。"
page_launch_latency:
  en: "{op_name} takes {duration_ns:duration}, bound by latency."
  zh: "{op_name} 耗时 {duration_ns:duration}，瓶颈在延迟。"
page_launch_scalar:
  en: "{op_name} takes {duration_ns:duration}, bound by scalar work."
  zh: "{op_name} 耗时 {duration_ns:duration}，瓶颈在标量计算。"
page_launch_pipe:
  en: "The busiest pipe, {busiest_pipe}, works {pipe_share:percent} of the time."
  zh: "最忙的流水 {busiest_pipe} 利用率为 {pipe_share:percent}。"
page_index_title: {en: All runs, zh: 全部运行}
page_index_headline:
  en: "{held_back:,} of {runs:,} {runs:run/runs} {held_back:has/have} a fault, and {regressions:,} became slower."
  zh: 共 {runs:,} 次运行，其中 {held_back:,} 次存在故障，{regressions:,} 次比以往更慢。
page_index_as_of: {en: "The newest version here is of {time} UTC.", zh: "本页最新的版本发布于 {time} UTC。"}
page_index_runs: {en: Runs, zh: 运行}
page_index_jobs: {en: Jobs, zh: 作业}
page_index_held_back: {en: With a fault, zh: 存在故障}
page_index_regressions: {en: Slower than before, zh: 性能劣化}
page_index_troubled: {en: "NaN, leak or unread", zh: NaN、泄漏或未读取}
page_index_failed: {en: Jobs that failed, zh: 失败的作业}
page_index_attempts: {en: "{attempts} {attempts:attempt/attempts}, the last at {time} UTC", zh: "共尝试 {attempts} 次，最近一次在 {time} UTC"}
page_index_unlinked:
  en: "{count:,} {count:run has/runs have} no report written yet. tracelake serve opens any run, and tracelake report RUN writes one."
  zh: 有 {count:,} 次运行尚未生成报告。tracelake serve 可打开任意运行，tracelake report RUN 可生成报告。
page_no_runs: {en: "The lake has no runs. Add one with tracelake run DUMPS.", zh: "数据湖中还没有运行，请用 tracelake run DUMPS 添加。"}

capture_pipes:
  en: No pipe ratios were recorded. Profile at Level1 with aic_metrics=AiCMetrics.PipeUtilization.
  zh: 未记录流水线占比。请以 Level1 并设置 aic_metrics=AiCMetrics.PipeUtilization 采集。
capture_memory:
  en: No memory was recorded. Profile with profile_memory=True.
  zh: 未记录内存数据。请开启 profile_memory=True 采集。
capture_system:
  en: No counter was sampled over time. Profile with sys_io=True and sys_interconnection=True, or msprof --sys-hardware-mem=on.
  zh: 未按时间采样任何计数器。请开启 sys_io=True 和 sys_interconnection=True，或使用 msprof --sys-hardware-mem=on 采集。

control_all: {en: All, zh: 全部}
control_search: {en: Search, zh: 搜索}
control_more: {en: "Show more ({count} left)", zh: "显示更多（还有 {count} 行）"}
control_total: {en: Whole change, zh: 总变化}
control_nothing: {en: Nothing was recorded for this choice., zh: 所选范围内没有记录。}
control_peer: {en: "Peer: rank {rank}", zh: "对照：rank {rank}"}
control_culprit: {en: "{rank} (at fault)", zh: "{rank}（异常）"}
control_binned:
  en: Each cell stands for up to {size} neighbours along a side, and shows the worst of them.
  zh: 每个格子在一个方向上最多合并 {size} 个相邻项，显示其中最差的一个。
control_sampled:
  en: Each bar stands for {size} neighbours, and shows the least usual of them.
  zh: 每个柱子代表 {size} 个相邻项，显示其中最不寻常的一个。
control_failed:
  en: "Not all figures could be drawn; try a newer browser. {error}"
  zh: "部分图表未能绘制，请尝试更新的浏览器。{error}"
control_not_held:
  en: "{name} is not in this file, so the figures show another. tracelake serve has them all, or add it with: {command}"
  zh: "本文件不含 {name}，下方显示的是其他选项。tracelake serve 可查看全部，也可用以下命令加入：{command}"
control_not_offered: {en: "There is nothing for {name}, so another is shown.", zh: "没有 {name} 的数据，显示的是其他选项。"}
control_no_match: {en: Nothing matches., zh: 没有匹配项。}
control_no_server: {en: The server does not answer. Is tracelake serve still running?, zh: 服务器没有响应。tracelake serve 是否仍在运行？}
control_evidence: {en: Evidence, zh: 证据}
control_zoom: {en: Drag to zoom, zh: 拖动可放大}
control_reset: {en: Reset zoom, zh: 还原缩放}
control_close: {en: Close, zh: 关闭}
control_find: {en: Find a name, zh: 查找名称}
control_path_ranks: {en: Ranks on the critical path, zh: 关键路径上的 rank}
control_device_only: {en: Device only, zh: 仅设备}
control_this_step: {en: This step, zh: 当前迭代}
control_whole_capture: {en: Whole capture, zh: 整个采集区间}
control_time_in_view: {en: The time in view above, zh: 时间线的可见时段}
control_more_rows: {en: "{count} more", zh: "还有 {count} 层"}
control_merged: {en: "{time} in {count} spans, such as {name}. Click to zoom in.", zh: "{count} 项共 {time}，例如 {name}。点击可放大。"}
control_unaligned:
  en: Nothing ties these ranks' clocks to each other, so their times may not line up.
  zh: 没有数据可以对齐这些 rank 的时钟，它们的时间可能有偏差。
control_keys:
  en: "Zoom: W, S or Ctrl+wheel · Pan: A, D or Shift+drag · Drag to measure · F fits the selection · Comma and full stop select a neighbour · / searches · Esc clears"
  zh: 缩放：W、S 或 Ctrl+滚轮 · 平移：A、D 或 Shift+拖动 · 拖动可测量时长 · F 聚焦所选内容 · 逗号和句号选择相邻项 · / 搜索 · Esc 取消选择
control_all_kernels: {en: All kernels, zh: 全部 kernel}
control_whatif_kernels: {en: ×, zh: ×}
control_whatif_host: {en: Host work ×, zh: Host 耗时 ×}
control_whatif_transfers: {en: Transfers ×, zh: 传输耗时 ×}
control_whatif_ranks: {en: On ranks, zh: 作用的 rank}
control_predict: {en: Predict, zh: 预测}
# control_span_NAME heads a part of what the timeline tells of a span.
control_span_kernel: {en: Kernel, zh: Kernel}
control_span_collective: {en: Collective, zh: 集合通信}
control_span_members: {en: "Members, the last to come first", zh: 成员（最晚到达者在前）}
control_span_origin: {en: Where it came from, zh: 来源}
control_span_launch: {en: The calls that launched it, zh: 下发它的调用}
control_span_pipes: {en: Pipes, zh: 流水占比}
control_span_counters: {en: Other counters, zh: 其他计数器}
control_span_call: {en: Host call, zh: Host 调用}
control_span_launched: {en: Kernels that it launched, zh: 它下发的 kernel}
control_span_queue: {en: The other end of the queue, zh: 队列的另一端}
control_span_callers: {en: "Called from, innermost first", zh: 调用方（最内层在前）}
control_span_idle: {en: The device is idle, zh: 设备空闲}
control_span_host: {en: "The host's stack, innermost first", zh: Host 调用栈（最内层在前）}
control_span_next: {en: The next kernel, zh: 下一个 kernel}
control_span_path: {en: On the critical path, zh: 位于关键路径上}
control_span_work: {en: What runs then, zh: 对应的工作}
control_span_task: {en: Device task, zh: 设备任务}
control_span_mark: {en: Mark, zh: 打点}
control_span_step: {en: Step, zh: 迭代}

section_cluster: {en: Cluster, zh: 集群}
section_cluster_note: {en: Click a rank in any figure to look into it., zh: 点击任一图中的 rank 可深入查看。}
section_communication: {en: Communication, zh: 通信}
section_drill: {en: Drill-down, zh: 深入分析}
section_drill_note:
  en: One rank in one step, beside a peer that does the same work.
  zh: 查看某个 rank 的某个迭代，并与承担相同工作的 rank 对照。
section_drill_file_note:
  en: This file holds those at fault and the most suspect others; tracelake serve has them all.
  zh: 本文件只包含异常的和最可疑的 rank 与迭代；tracelake serve 可查看全部。
section_findings: {en: Findings, zh: 优化建议}
section_performance: {en: Efficiency, zh: 芯片效率}
section_launches: {en: Operator profile, zh: 算子详情}
section_launches_note: {en: One of the 40 longest launches that msprof op profiled., zh: msprof op 采集的耗时最长的 40 次下发之一。}
section_operators: {en: Operators, zh: 算子}
section_memory: {en: Memory, zh: 内存}
section_system: {en: System, zh: 系统}
section_problems: {en: Data gaps, zh: 数据缺口}
section_causes: {en: Causes, zh: 原因}
section_own: {en: Your models, zh: 自定义模型}
section_time: {en: Time, zh: 耗时}
section_time_note: {en: Every figure is a mean for one step on one rank., zh: 所有数值均为单个 rank 单个迭代的平均值。}
section_runs: {en: Runs, zh: 运行}
section_trends: {en: Trends, zh: 趋势}

figure_step_time: {en: Step time by rank, zh: 各 rank 的迭代耗时}
figure_step_time_note:
  en: Mean over the steps. Ranks end together, so a slow one shows as more computing or idling, and the others as more communication.
  zh: 各迭代的平均值。各 rank 同时结束，因此慢 rank 表现为计算或空闲更多，其余 rank 表现为通信更多。
figure_critical_path: {en: Critical path, zh: 关键路径}
figure_critical_path_note:
  en: The chain of work that sets the capture's length. `tracelake whatif` says what shortening a part would save.
  zh: 决定采集时长的工作链。`tracelake whatif` 可给出缩短其中某部分的收益。
figure_fault_tests: {en: Ranks nearest to a fault, zh: 最接近故障阈值的 rank}
figure_fault_tests_note:
  en: Each rank's excess over its peers, as a multiple of what the job's own noise allows. Above 1, the test fails.
  zh: 各 rank 相对同类 rank 的超出量，以作业自身噪声允许值的倍数表示。大于 1 即未通过。
figure_rank_steps: {en: Ranks by step, zh: rank 与迭代热力图}
figure_rank_steps_note:
  en: Own time is computing and idling, without waiting for others. Peers are the ranks that do the same work.
  zh: 自身耗时指计算与空闲，不含等待其他 rank 的时间。同类指承担相同工作的 rank。
figure_hosts: {en: Ranks by host, zh: 按主机排列的 rank}
figure_hosts_note: {en: Mean over the steps. Ranks at fault are outlined., zh: 各迭代的平均值。异常 rank 带有边框。}
figure_stages: {en: Ranks by pipeline stage, zh: 按流水线 stage 排列的 rank}
figure_stages_note: {en: Mean over the steps. Ranks at fault are outlined., zh: 各迭代的平均值。异常 rank 带有边框。}
figure_pipeline: {en: Pipeline schedule, zh: 流水线调度}
figure_pipeline_note:
  en: The pipeline of the most suspect rank, in up to 6 steps, with clocks aligned. Numbers count the passes; gaps are bubbles.
  zh: 最可疑的 rank 所在的流水线，最多 6 个迭代，时钟已对齐。数字为前向或反向的序号，空白为气泡。
figure_wait_roots: {en: Where the waiting began, zh: 等待的源头}
figure_wait_roots_note:
  en: Waiting beyond the pipeline's own, followed back to the rank that was late without having waited itself.
  zh: 流水线固有等待之外的等待时间，追溯到自身未等待却迟到的那个 rank。
figure_waits: {en: Who waited for whom, zh: 谁在等谁}
figure_waits_note: {en: A column of strong colour is a rank that others wait for; a diagonal is a pipeline., zh: 颜色突出的列是被其他 rank 等待的 rank，斜线是流水线。}
figure_matrix: {en: Communication matrix, zh: 通信矩阵}
figure_matrix_note:
  en: Over the whole capture. A slow link is outlined, and shows the steps in which it was slow. Links with under 1% of the busiest one's traffic have no bandwidth here.
  zh: 统计整个采集区间。慢链路带有边框，显示的是其变慢的迭代中的带宽。流量不足最繁忙链路 1% 的链路不显示带宽。
figure_collectives: {en: Transfer and waiting, zh: 传输与等待}
figure_collectives_note: {en: "By kind of call and use of the group, summed over all ranks.", zh: 按通信类型和通信域用途统计，所有 rank 合计。}
figure_slow_links: {en: Slow links, zh: 慢链路}
figure_drill_step: {en: The step, zh: 迭代构成}
figure_drill_timeline: {en: Timeline, zh: 时间线}
figure_drill_timeline_note:
  en: From each rank's own start of the step. Calls too short to draw are merged under the name of the longest; tracelake serve shows every one.
  zh: 从各 rank 自身的迭代起点算起。过短的调用会合并，并以其中最长者命名；tracelake serve 可显示全部调用。
figure_drill_tracks: {en: Timeline, zh: 时间线}
figure_drill_tracks_note: {en: "On one clock. Click a kernel, a collective, a call or an idle gap for its cause.", zh: 时钟已对齐。点击 kernel、集合通信、调用或空闲可查看其原因。}
figure_drill_flame: {en: Flame graph of the host, zh: Host 火焰图}
figure_drill_flame_note: {en: A call is as wide as its time. Click one to widen it., zh: 宽度表示耗时。点击某个调用可将其展开。}
figure_whatif: {en: What if, zh: 假设分析}
figure_whatif_note: {en: Replays the capture with times multiplied. 0.5 is twice as fast., zh: 将耗时乘以给定系数后重放采集数据。0.5 表示快一倍。}
figure_operator_origins: {en: What launched an operator, zh: 算子的来源}
figure_operator_origins_note: {en: "On up to 8 ranks, of each kind of work in turn. Lines need with_stack.", zh: 最多统计 8 个 rank，依次取自各类工作。代码行需要开启 with_stack。}
figure_rank_changes: {en: What changed on which rank, zh: 各 rank 上的变化}
figure_rank_changes_note: {en: "A rank's own time in a step, without waiting for others.", zh: 各 rank 在一个迭代中的自身耗时，不含等待。}
figure_drill_operators: {en: Operators of the step, zh: 算子耗时}
figure_drill_operators_note: {en: The 10 costliest types., zh: 耗时最多的 10 类。}
figure_drill_pipes: {en: Pipe ratios, zh: 算子的流水占比}
figure_drill_pipes_note:
  en: The share of an operator's time in which each pipe of the cube (AIC) and vector (AIV) cores was busy.
  zh: 算子执行期间，Cube 核（AIC）与 Vector 核（AIV）各条流水处于忙碌的时间占比。
figure_drill_idle: {en: Why the device idles, zh: 设备空闲的原因}
figure_drill_idle_note: {en: "All its idle time, by how far the next launch had come.", zh: 全部空闲时间，按下一次下发所处的阶段划分。}
figure_drill_idle_calls: {en: Idle time by host call and line, zh: 按 host 调用和代码行统计的空闲}
figure_drill_idle_calls_note: {en: The 10 with most. Lines need with_stack., zh: 空闲最多的 10 项。代码行需要开启 with_stack。}
figure_drill_calls: {en: Calls into the runtime, zh: Runtime 调用}
figure_drill_calls_note: {en: "The 50 costliest, with synchronisations last. Calls nest, so do not add them up.", zh: 耗时最多的 50 项，同步调用排在最后。调用相互嵌套，请勿相加。}
figure_findings: {en: What to change, zh: 可以改进什么}
figure_findings_note: {en: "By the time that each saves. Gains are upper bounds, and do not add up.", zh: 按可节省的时间排序。收益为上限，且不能相加。}
figure_rule_checks: {en: Every rule, zh: 全部规则}
figure_model_performance: {en: Model performance, zh: 模型性能}
figure_model_performance_note: {en: "It judges the kernels, not the time between them.", zh: 只评价算子本身，不含算子之间的时间。}
figure_model_pipes: {en: Use of the pipes, zh: 各流水的利用率}
figure_model_pipes_note: {en: Of all time on AI Cores. Pipes work side by side., zh: 占 AI Core 总耗时的比例。各流水并行工作。}
figure_roofline: {en: Roofline, zh: Roofline 模型}
figure_roofline_note:
  en: A bubble for each operator and shape, sized by its time. The line is the chip's limit; if it is missing, name the chip with --soc.
  zh: 每个气泡是一种算子和 shape，大小表示耗时。折线为芯片上限；若没有折线，请用 --soc 指定芯片。
figure_bounds: {en: What bounds each operator, zh: 各算子的瓶颈}
figure_launch: {en: The launch, zh: 本次下发}
figure_cores: {en: Core occupancy, zh: 核间负载}
figure_core_pipes: {en: Compute workload, zh: 计算负载}
figure_core_pipes_note: {en: How long each pipe of each core was busy., zh: 每个核上各条流水的忙碌时间。}
figure_core_paths: {en: Memory heat map, zh: 内存热力图}
figure_core_paths_note: {en: What each core moved over each path. Main memory includes hits in L2., zh: 每个核在各通路上的搬运量。主存访问包含 L2 命中。}
figure_launches: {en: All launches, zh: 全部下发}
figure_operator_types: {en: Operators by type, zh: 按类型统计的算子}
figure_operator_types_note:
  en: Over all ranks and steps. Kernels stand under their names where no type was recorded.
  zh: 统计所有 rank 和迭代。未记录类型的 kernel 按名称统计。
figure_operator_shapes: {en: Operators by shape, zh: 按 shape 统计的算子}
figure_layers: {en: Layers, zh: 模型层}
figure_layers_note: {en: "Device time over all ranks and steps, without the layers inside.", zh: 所有 rank 和迭代的设备耗时，不含子层。}
figure_memory: {en: Memory over time, zh: 内存随时间的变化}
figure_memory_note:
  en: The three most and three least suspect ranks. Of each 300th of the capture, the peak and the last sample are drawn.
  zh: 最可疑和最不可疑的各 3 个 rank。每 1/300 采集时长内只绘制峰值和最后一个采样点。
figure_memory_peaks: {en: Peak memory by rank, zh: 各 rank 的内存峰值}
figure_allocations: {en: Largest allocations, zh: 最大的内存申请}
figure_system_flags: {en: What stands out, zh: 异常的计数器}
figure_counters: {en: Counters over time, zh: 计数器随时间的变化}
figure_counters_note:
  en: The three most and three least suspect ranks. Rates are summed over a device's units. Of each 100th of the capture, the extremes and the last sample are drawn.
  zh: 最可疑和最不可疑的各 3 个 rank。速率为设备各单元之和。每 1/100 采集时长内只绘制极值和最后一个采样点。
figure_counter_ranges: {en: Counters over all ranks, zh: 所有 rank 的计数器}
figure_problems: {en: "Skipped, repaired or assumed", zh: 已跳过、已修复或假定的内容}
figure_analyses: {en: What to capture next time, zh: 下次应采集的内容}
figure_causes: {en: What changed the step, zh: 迭代耗时变化的构成}
figure_causes_note:
  en: The causes add up to the whole change. Waiting for a slower rank counts towards what slowed that rank.
  zh: 各项原因之和等于总变化。等待慢 rank 的时间计入使该 rank 变慢的原因。
figure_time_changes: {en: The 10 largest changes, zh: 变化最大的 10 项}
figure_time_items: {en: Side by side, zh: 逐项对比}
figure_time_items_note: {en: Up to the 1000 largest changes., zh: 最多列出变化最大的 1000 项。}
figure_memory_changes: {en: The 10 largest changes in memory, zh: 内存变化最大的 10 项}
figure_runs: {en: "Runs, newest first", zh: 运行列表（从新到旧）}
figure_runs_note: {en: The change is against the earlier runs of the same workload., zh: 变化是相对于同一负载此前的运行而言的。}
figure_trend: {en: Step time by run, zh: 各次运行的迭代耗时}
figure_operator_trend: {en: The 6 costliest operators by run, zh: 各次运行中耗时最多的 6 类算子}

# column_FIGURE_axis titles the axis that a figure's values share.
column_step_time_axis: {en: Time in a step, zh: 迭代耗时}
column_drill_step_axis: {en: Time in the step, zh: 迭代耗时}
column_drill_operators_axis: {en: Time in the step, zh: 迭代内耗时}
column_collectives_axis: {en: Time, zh: 耗时}
column_memory_peaks_axis: {en: Peak, zh: 峰值}
column_time_changes_axis: {en: Time in a step, zh: 迭代内耗时}
column_memory_changes_axis: {en: Memory, zh: 内存}
column_trend_axis: {en: Time in a step, zh: 迭代耗时}
column_measure: {en: Show, zh: 指标}
column_action: {en: What to do, zh: 建议}
column_active_ns: {en: Busy time, zh: 忙碌时间}
column_allocated_bytes: {en: Allocated, zh: 已分配}
column_base_bytes: {en: Base, zh: 基准}
column_base_calls: {en: Base calls, zh: 基准次数}
column_base_ns: {en: Base, zh: 基准}
column_block: {en: Block, zh: block}
column_block_share: {en: Cores filled, zh: 核占用率}
column_blocks: {en: Blocks, zh: block 数}
column_bound: {en: Bound by, zh: 瓶颈}
column_bounding_pipe: {en: Busiest pipe, zh: 最忙的流水}
column_busiest_pipe: {en: Busiest pipe, zh: 最忙的流水}
column_busiest_share: {en: Use of the busiest pipe, zh: 最忙流水的利用率}
column_busy_share: {en: Busy, zh: 忙碌占比}
column_bytes: {en: Data moved, zh: 数据量}
column_calls: {en: Calls, zh: 次数}
column_captured: {en: Captured (UTC), zh: 采集时间（UTC）}
column_cause: {en: Cause, zh: 原因}
column_change: {en: Relative change, zh: 变化比例}
column_change_bytes: {en: Change, zh: 变化}
column_change_ns: {en: Change in a step, zh: 每个迭代的变化}
column_chip_share: {en: Each kernel's busiest pipe, zh: 各算子最忙流水的利用率}
column_communication_ns: {en: Communication, zh: 通信}
column_component: {en: Pool, zh: 内存池}
column_computing_ns: {en: Computing, zh: 计算}
column_core: {en: Core, zh: 核}
column_core_excess_share: {en: Time against like cores, zh: 耗时与同类核相比}
column_cube_tflops: {en: Cubes reach, zh: Cube 算力}
column_detail: {en: Detail, zh: 细分}
column_dp_index: {en: Data parallel index, zh: 数据并行序号}
column_dst_rank: {en: To rank, zh: 目的 rank}
column_duration_ns: {en: Duration, zh: 时长}
column_evidence: {en: Evidence, zh: 证据}
column_excess_ns: {en: Extra time, zh: 多出的时间}
column_excess_share: {en: Own time against peers, zh: 自身耗时与同类相比}
column_exposed_communication_ns: {en: "Communication, not hidden", zh: 未被掩盖的通信}
column_free_ns: {en: Idle between kernels, zh: 算子之间空闲}
column_gain_ns: {en: a step at most, zh: 每个迭代最多节省}
column_gb_per_s: {en: Bandwidth, zh: 带宽}
column_group_name: {en: Group, zh: 通信域}
column_highest: {en: Highest, zh: 最高}
column_highest_rank: {en: Highest mean on rank, zh: 均值最高的 rank}
column_host: {en: Host, zh: 主机}
column_host_call: {en: Host call, zh: Host 调用}
column_launch_stage: {en: Stage of the launch, zh: 下发阶段}
column_idle_ns: {en: Idle, zh: 空闲}
column_induced_ns: {en: Of which others' waiting, zh: 其中其他 rank 的等待}
column_input_shapes: {en: Input shapes, zh: 输入 shape}
column_intensity: {en: Operations per byte, zh: 算术强度（次/字节）}
column_job: {en: Job, zh: 作业}
column_kernel_verdict: {en: Use of the chip, zh: 芯片利用情况}
column_kind: {en: Kind, zh: 类型}
column_l2_hit_rate: {en: L2 hit rate, zh: L2 命中率}
column_lane: {en: Lane, zh: 泳道}
column_largest_bytes: {en: Largest block, zh: 最大的内存块}
column_launch: {en: Launch, zh: 下发}
column_level: {en: Level, zh: 层级}
column_lowest: {en: Lowest, zh: 最低}
column_lowest_rank: {en: Lowest mean on rank, zh: 均值最低的 rank}
column_mean: {en: Mean, zh: 平均}
column_mean_ns: {en: Mean call, zh: 平均耗时}
column_memory_path: {en: Path, zh: 通路}
column_message: {en: Explanation, zh: 说明}
column_metric: {en: Counter, zh: 计数器}
column_mfu: {en: MFU, zh: MFU}
column_module: {en: Module, zh: 模块}
column_name: {en: Name, zh: 名称}
column_new_bytes: {en: New, zh: 对比方}
column_new_calls: {en: New calls, zh: 对比方次数}
column_new_ns: {en: New, zh: 对比方}
column_normal_gb_per_s: {en: Like links, zh: 同类链路}
column_normal_ns: {en: Its median step, zh: 自身的中位迭代}
column_number: {en: Pass, zh: 序号}
column_op_type: {en: Operator, zh: 算子}
column_p99_ns: {en: 99th percentile, zh: 99 分位}
column_path: {en: File, zh: 文件}
column_peak_gb_per_s: {en: Peak bandwidth, zh: 峰值带宽}
column_peak_share: {en: Share of its peak, zh: 占峰值的比例}
column_peak_tflops: {en: Peak compute, zh: 峰值算力}
column_peer: {en: Peer, zh: 对照 rank}
column_peer_step: {en: The peer's step, zh: 对照 rank 的迭代}
column_peer_ns: {en: Median peer, zh: 同类 rank 的中位数}
column_per_step_ns: {en: Time in a step, zh: 迭代内耗时}
column_phase: {en: Phase, zh: 阶段}
column_pipe: {en: Pipe, zh: 流水}
column_preparing_ns: {en: Idle before the first kernel, zh: 首个算子之前空闲}
column_presence: {en: Remark, zh: 备注}
column_profile: {en: Launch, zh: 下发}
column_rank: {en: Rank, zh: rank}
column_rank_count: {en: Ranks, zh: rank 数}
column_rank_ns: {en: This rank, zh: 此 rank}
column_rank_spread: {en: Spread over ranks, zh: rank 间差异}
column_ranks: {en: Ranks, zh: rank}
column_ranks_checked: {en: Ranks checked, zh: 已检查的 rank 数}
column_read_bytes: {en: Read, zh: 读取}
column_read_redundancy: {en: Reads per input byte, zh: 读取量与输入之比}
column_reserved_bytes: {en: Reserved, zh: 已预留}
column_roof_share: {en: Share of the roof, zh: 达到上限的比例}
column_root_rank: {en: Rank, zh: rank}
column_rule: {en: Rule, zh: 规则}
column_run: {en: Run, zh: 运行}
column_section: {en: Compare, zh: 对比内容}
column_severity: {en: Severity, zh: 级别}
column_share: {en: Share, zh: 占比}
column_slowest_rank: {en: Slowest rank, zh: 最慢的 rank}
column_source: {en: Code, zh: 代码位置}
column_src_rank: {en: From rank, zh: 源 rank}
column_stage: {en: Stage, zh: stage}
column_start_ns: {en: Time into the step, zh: 迭代内时刻}
column_state: {en: State, zh: 状态}
column_step: {en: Step, zh: 迭代}
column_step_ns: {en: Step time, zh: 迭代耗时}
column_step_share: {en: of a step, zh: 占迭代耗时}
column_steps: {en: Steps, zh: 迭代}
column_steps_per_s: {en: Steps a second, zh: 每秒迭代数}
column_table_name: {en: To fill the table, zh: 对应的表}
column_tflops: {en: Compute reached, zh: 实际算力}
column_tiling: {en: Tiling, zh: tiling}
column_time_ns: {en: Time since the first sample, zh: 距首个采样点的时间}
column_total_ns: {en: Time, zh: 耗时}
column_tp_index: {en: Tensor parallel index, zh: 张量并行序号}
column_transfer_ns: {en: Transfer, zh: 传输}
column_transit_ns: {en: Time on the link, zh: 传输耗时}
column_transport: {en: Transport, zh: 链路类型}
column_trend: {en: Trend, zh: 趋势}
column_unit: {en: Unit, zh: 单位}
column_unsplit_ns: {en: Cannot be split, zh: 无法区分}
column_value: {en: Value, zh: 数值}
column_vector_tflops: {en: Vector units reach, zh: Vector 算力}
column_verdict: {en: Verdict, zh: 结论}
column_wait_ns: {en: Waiting, zh: 等待}
column_waited_for: {en: Waited for rank, zh: 被等待的 rank}
column_path_ns: {en: On the path, zh: 路径上的耗时}
column_test: {en: Test, zh: 检验}
column_margin: {en: Of the threshold, zh: 与阈值之比}
column_excuse: {en: Excused as, zh: 排除原因}
column_is_at_fault: {en: At fault, zh: 有故障}
column_waiters: {en: Ranks that waited, zh: 等待它的 rank 数}
column_written_bytes: {en: Written, zh: 写入}
column_slow_in_steps: {en: Slow in steps, zh: 变慢的迭代}
column_framework_operator: {en: Framework operator, zh: 框架算子}
column_launched_by: {en: Through, zh: 经由}
column_innermost_line: {en: Innermost line, zh: 最内层代码行}
column_event_id: {en: ID, zh: ID}
column_exact_size: {en: Bytes, zh: 字节数}
column_stream_id: {en: Stream, zh: 流}
column_thread_id: {en: Thread, zh: 线程}
column_input_types: {en: Input types, zh: 输入类型}
column_input_formats: {en: Input formats, zh: 输入格式}
column_output_shapes: {en: Output shapes, zh: 输出 shape}
column_role: {en: Group, zh: 通信域}
column_member_count: {en: Members, zh: 成员数}
column_payload_bytes: {en: Payload, zh: 数据量}
column_last_rank: {en: Last to come, zh: 最晚到达的 rank}
column_launch_lead_ns: {en: Launched ahead by, zh: 下发提前量}
column_direction: {en: Direction, zh: 方向}
column_domain: {en: Domain, zh: 域}
column_aic_ns: {en: On a cube core, zh: Cube 核耗时}
column_aiv_ns: {en: On a vector core, zh: Vector 核耗时}
column_aic_mac_ratio: {en: AIC matrix, zh: AIC 矩阵}
column_aic_mte1_ratio: {en: AIC L1 to L0, zh: AIC L1 到 L0}
column_aic_mte2_ratio: {en: AIC load, zh: AIC 搬入}
column_aic_fixpipe_ratio: {en: AIC store, zh: AIC 搬出}
column_aic_scalar_ratio: {en: AIC scalar, zh: AIC 标量}
column_aiv_vec_ratio: {en: AIV vector, zh: AIV 向量}
column_aiv_mte2_ratio: {en: AIV load, zh: AIV 搬入}
column_aiv_mte3_ratio: {en: AIV store, zh: AIV 搬出}
column_aiv_scalar_ratio: {en: AIV scalar, zh: AIV 标量}
column_labels: {en: Labels, zh: 标签}

# value_no_COLUMN is what NULL means there.
value_no_step: {en: no step marks, zh: 无迭代标记}
value_no_root_rank: {en: Not captured, zh: 未采集}
value_no_waited_for: {en: not captured, zh: 未采集}
value_no_dst_rank: {en: unknown, zh: 未知}
value_no_host: {en: Unknown host, zh: 未知主机}
value_no_name: {en: (no name), zh: （无名称）}
value_yes: {en: "Yes", zh: 是}
value_no: {en: "No", zh: 否}
value_nan: {en: NaN, zh: 出现 NaN}
value_leak: {en: Memory leak, zh: 内存泄漏}
value_unread: {en: Input not read, zh: 输入未能读取}
value_track_step: {en: Steps, zh: 迭代}
value_track_path: {en: Critical path, zh: 关键路径}
value_track_stream: {en: Stream, zh: 流}
value_track_communication: {en: Communication, zh: 通信}
value_track_idle: {en: Device idle, zh: 设备空闲}
value_track_host: {en: Host thread, zh: Host 线程}
value_track_queue: {en: Queue thread, zh: 队列线程}
value_track_runtime: {en: Runtime, zh: Runtime 调用}
value_track_python: {en: Python, zh: Python}
value_track_task: {en: Tasks of stream, zh: 其他任务，流}
value_track_mark: {en: Marks, zh: 打点}
value_idle_data_loading: {en: Data loading, zh: 数据加载}
value_idle_garbage_collection: {en: Garbage collection, zh: 垃圾回收}
value_idle_compiling: {en: Compiling, zh: 编译}
value_idle_launching: {en: Launching, zh: 下发}
value_idle_synchronising: {en: A synchronisation, zh: 同步}
value_idle_waiting: {en: Waiting at a barrier, zh: 等待 barrier}
value_idle_other: {en: Other work on the host, zh: Host 上的其他工作}
value_idle_copying: {en: Copying, zh: 拷贝}
value_idle_in_graph: {en: Within a graph, zh: 图内部}
value_idle_device: {en: "The device, with work launched", zh: 任务已下发，设备未执行}
value_idle_unrecorded: {en: Not recorded; it may have been busy, zh: 未记录，设备可能在工作}
value_healthy: {en: Healthy, zh: 正常}
value_slow_rank: {en: Slow rank, zh: 慢卡}
value_slow_stage: {en: Slow stage, zh: 慢 stage}
value_uneven_data: {en: Uneven data, zh: 数据不均}
value_slow_network: {en: Slow network, zh: 网络慢}
value_cannot_tell: {en: Cannot tell, zh: 无法判断}
value_slower: {en: Slower, zh: 变慢}
value_faster: {en: Faster, zh: 变快}
value_noise: {en: No real change, zh: 无实质变化}
value_regression: {en: Slower than before, zh: 性能劣化}
value_error: {en: Error, zh: 错误}
value_warning: {en: Warning, zh: 警告}
value_forward: {en: Forward, zh: 前向}
value_backward: {en: Backward, zh: 反向}
value_transfer: {en: Transfer, zh: 传输}
value_kernel: {en: Kernel, zh: Kernel}
value_copy: {en: Copy, zh: 拷贝}
value_late_start: {en: Late start, zh: 启动较晚}
value_absent_rank: {en: Wait for a rank not captured, zh: 等待未采集的 rank}
value_unexplained: {en: Unexplained gap, zh: 原因不明的间隙}
value_waiting: {en: Waiting, zh: 等待}
value_other: {en: Other, zh: 其他}
value_all_others: {en: All others, zh: 其他}
value_all_groups: {en: All groups, zh: 全部通信域}
value_computing: {en: Computing, zh: 计算}
value_communication: {en: Communication, zh: 通信}
value_stage_device: {en: Launched, zh: 已下发}
value_stage_launching: {en: Launching, zh: 正在下发}
value_stage_queued: {en: On the host's queue, zh: 在 host 队列中}
value_stage_operator: {en: In an operator, zh: 框架算子运行中}
value_stage_python: {en: In Python, zh: Python 运行中}
value_stage_unknown: {en: Host not recorded, zh: 未记录 host}
value_idle: {en: Idle, zh: 空闲}
value_host: {en: Host calls, zh: Host 调用}
value_aic_mac: {en: AIC matrix, zh: AIC 矩阵}
value_aic_mte1: {en: AIC L1 to L0, zh: AIC L1 到 L0}
value_aic_mte2: {en: AIC load, zh: AIC 搬入}
value_aic_fixpipe: {en: AIC store, zh: AIC 搬出}
value_aic_scalar: {en: AIC scalar, zh: AIC 标量}
value_aiv_vec: {en: AIV vector, zh: AIV 向量}
value_aiv_mte2: {en: AIV load, zh: AIV 搬入}
value_aiv_mte3: {en: AIV store, zh: AIV 搬出}
value_aiv_scalar: {en: AIV scalar, zh: AIV 标量}
value_appeared: {en: Appeared, zh: 新出现}
value_vanished: {en: Vanished, zh: 已消失}
value_not recorded: {en: Recorded in one run only, zh: 只有一方有记录}
value_idle between kernels: {en: Idle between kernels, zh: 算子之间空闲}
value_idle before the first kernel: {en: Idle before the first kernel, zh: 首个算子之前空闲}
value_matmul: {en: Matmul, zh: 矩阵乘}
value_attention, forward: {en: "Attention, forward", zh: attention 前向}
value_attention, backward: {en: "Attention, backward", zh: attention 反向}
value_convolution, forward: {en: "Convolution, forward", zh: 卷积前向}
value_convolution, backward: {en: "Convolution, backward", zh: 卷积反向}
value_fused matmul and communication: {en: Fused matmul and communication, zh: 通算融合}
value_tensor move: {en: Tensor move, zh: 张量搬运}
value_other cube: {en: Other cube, zh: 其他 Cube 算子}
value_conversion: {en: Conversion, zh: 格式转换}
value_all: {en: All, zh: 全部}
value_allocated: {en: Allocated, zh: 已分配}
value_reserved: {en: Reserved, zh: 已预留}
value_categories: {en: Categories, zh: 算子类别}
value_operators: {en: Framework operators, zh: 框架算子}
value_top_operators: {en: Top-level operators, zh: 顶层算子}
value_kernels: {en: Kernels, zh: Kernel}
value_shapes: {en: Kernels by shape, zh: 按 shape 统计的 Kernel}
value_modules: {en: "Modules, inner ones included", zh: 模块（含子模块）}
value_module_self: {en: Modules, zh: 模块}
value_communication_tasks: {en: Communication tasks, zh: 通信子任务}
value_apis: {en: "Host calls, inner ones included", zh: Host 调用（含子调用）}
value_api_self: {en: Host calls, zh: Host 调用}
value_memory_peaks: {en: Memory peaks, zh: 内存峰值}
value_high: {en: High, zh: 高}
value_medium: {en: Medium, zh: 中}
value_low: {en: Low, zh: 低}
value_fired: {en: Fired, zh: 已触发}
value_passed: {en: Passed, zh: 已通过}
value_lacked_data: {en: Lacked data, zh: 缺少数据}
value_good: {en: Good, zh: 良好}
value_poor: {en: Poor, zh: 较差}
value_unknown: {en: Unknown, zh: 未知}
value_sound: {en: Sound, zh: 合理}
value_redundant: {en: Redundant, zh: 有冗余}
value_compute: {en: Compute, zh: 计算}
value_memory: {en: Memory, zh: 内存}
value_latency: {en: Latency, zh: 延迟}
value_device_memory: {en: Device memory, zh: 片上内存}
value_l2: {en: L2 cache, zh: L2 缓存}
value_cube: {en: Cube, zh: Cube}
value_vector: {en: Vector, zh: Vector}
value_scalar: {en: Scalar, zh: 标量}
value_mte1: {en: L1 to L0 (MTE1), zh: L1 到 L0（MTE1）}
value_mte2: {en: Load (MTE2), zh: 搬入（MTE2）}
value_mte3: {en: Store (MTE3), zh: 搬出（MTE3）}
value_fixpipe: {en: Cube store (Fixpipe), zh: Cube 搬出（Fixpipe）}
