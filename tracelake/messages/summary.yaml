summary_title:
  en: "{run}, version {version}: {ranks:,} {ranks:rank/ranks}, {steps:,} {steps:step/steps}"
  zh: "{run}，版本 {version}：{ranks:,} 个 rank，{steps:,} 个迭代"
summary_verdict: {en: Verdict, zh: 结论}
summary_verdict_unknown:
  en: The verdict could not be built; see the problems below.
  zh: 结论未能生成，请看下方的问题列表。
summary_time:
  en: Where a step's {step_ns:duration} go (mean over ranks)
  zh: 每个迭代 {step_ns:duration} 的去向（各 rank 平均）
summary_iterations: {en: "{count:,} {count:iteration/iterations} of {mean_ns:duration} (mean over ranks)", zh: "{count:,} 次迭代，每次 {mean_ns:duration}（各 rank 平均）"}
summary_augmentation: {en: data augmentation, zh: 数据增强}
summary_passes: {en: forward and backward, zh: 前向与反向}
summary_aggregation: {en: gradient aggregation and update, zh: 梯度聚合与更新}
summary_computing: {en: computing, zh: 计算}
summary_kernel_waiting: {en: waiting for other ranks inside kernels, zh: 在算子内部等待其他 rank}
summary_communication: {en: "communication, not hidden", zh: 未被掩盖的通信}
summary_free: {en: idle between kernels, zh: 算子之间空闲}
summary_preparing: {en: idle before the first kernel, zh: 首个算子之前空闲}
summary_waiting:
  en: "{share:percent} of all communication is waiting"
  zh: 全部通信中有 {share:percent} 是等待
summary_waiting_in_part:
  en: "waiting is known for only {known_share:percent} of it"
  zh: 其中只有 {known_share:percent} 能区分出等待
summary_normal_links: {en: Links, zh: 链路}
summary_alike_links:
  en: "No {transport} link is much slower than their median of {median:.1f} GB/s."
  zh: "没有 {transport} 链路明显慢于其中位数 {median:.1f} GB/s。"
summary_links: {en: Slowest links, zh: 最慢的链路}
summary_link_median:
  en: "median {gb_per_s:.1f} GB/s"
  zh: "中位数 {gb_per_s:.1f} GB/s"
summary_operators: {en: Top operators (summed over all ranks and steps), zh: 耗时最多的算子（全部 rank 和迭代之和）}
summary_operators_by_name:
  en: Top kernels (summed over all ranks and steps; by name, as no operator types were recorded)
  zh: 耗时最多的算子（全部 rank 和迭代之和；未记录类型，按名称统计）
summary_calls:
  en: "{calls:,} {calls:call/calls}"
  zh: "{calls:,} 次"
summary_problems: {en: "Not captured, skipped or assumed", zh: 未采集、已跳过或假定的内容}
summary_no_problems: {en: Nothing., zh: 无。}
summary_on_ranks:
  en: "{ranks:rank/ranks} {ranks:ranges}"
  zh: rank {ranks:ranges}
summary_more:
  en: "... and {count:,} more"
  zh: "……另有 {count:,} 项"
summary_next: {en: Next, zh: 下一步}
