launch_repeated:
  en: "The folder holds the files of several launches, and only the first is read. Give each launch a folder."
  zh: "该目录含有多次下发的文件，仅读取了第一个。请将每次下发放在单独的目录中。"
launch_without_basics:
  en: "The folder has counters but neither OpBasicInfo.csv nor visualize_data.bin, so its launch is left out."
  zh: "该目录有计数器文件，但缺少 OpBasicInfo.csv 和 visualize_data.bin，因此跳过该次下发。"

advisor_title: {en: "{run}, version {version}: {count:,} {count:finding/findings}", zh: "{run}，版本 {version}：{count:,} 条建议"}
advisor_top: {en: What to change (time saved per step), zh: 优化建议（每个迭代的收益）}
advisor_nothing: {en: No rule fired., zh: 没有规则被触发。}
advisor_gain: {en: "up to {gain_ns:duration} ({share:percent})", zh: "最多 {gain_ns:duration}（{share:percent}）"}
advisor_no_gain: {en: no estimate, zh: 无收益估计}
advisor_zero_gain: {en: hidden by other work, zh: 被其他工作掩盖}
advisor_best: {en: "The best change saves up to {gain_ns:duration} a step ({share:percent}).", zh: "收益最大的改动每个迭代最多节省 {gain_ns:duration}（{share:percent}）。"}
advisor_unadvised: {en: Large parts without a finding, zh: 没有建议的主要耗时}
advisor_high: {en: high, zh: 高}
advisor_medium: {en: medium, zh: 中}
advisor_low: {en: low, zh: 低}
advisor_action: {en: "Do: {action}", zh: "建议：{action}"}
advisor_source: {en: "At: {source}", zh: "位置：{source}"}
advisor_rest: {en: "{count:,} more; --top N shows them in full", zh: "另有 {count:,} 条；可用 --top N 查看详情"}
advisor_passed: {en: Passed, zh: 已通过}
advisor_lacked: {en: Lacked data, zh: 缺少数据}
advisor_partly: {en: "{rule} ({checked} of {captured} ranks)", zh: "{rule}（{captured} 个 rank 中的 {checked} 个）"}

performance_good: {en: "Model performance: good", zh: 模型性能：良好}
performance_poor: {en: "Model performance: poor", zh: 模型性能：较差}
performance_unknown: {en: "Model performance: no verdict without pipe counters", zh: 模型性能：缺少流水计数器，无法判断}
performance_time:
  en: "A step takes {step_ns:duration} ({steps_per_s:figure} a second), and kernels run for {computing_share:percent} of it."
  zh: "每个迭代耗时 {step_ns:duration}（每秒 {steps_per_s:figure} 个），其中算子运行占 {computing_share:percent}。"
performance_cube: {en: "Kernels with known FLOPs reach {cube_tflops:figure} TFLOPS while they run.", zh: "FLOPs 已知的算子运行时达到 {cube_tflops:figure} TFLOPS。"}
performance_blocks: {en: "A kernel has {mean_blocks:.1f} blocks on average.", zh: "算子平均使用 {mean_blocks:.1f} 个 block。"}
performance_block_use: {en: "They fill {block_use:percent} of the cores.", zh: "它们占用 {block_use:percent} 的核。"}
performance_pipes:
  en: "Kernels keep their busiest pipe {chip_score:percent} busy. Over all, {bounding_pipe} bounds them most (cube {cube_share:percent}, vector {vector_share:percent}, mte2 {mte2_share:percent})."
  zh: "各算子最忙流水的利用率为 {chip_score:percent}，总体上主要受 {bounding_pipe} 限制（cube {cube_share:percent}，vector {vector_share:percent}，mte2 {mte2_share:percent}）。"
tiling_sound: {en: "Tiling is sound: kernels read {read_redundancy:.2f} times their inputs.", zh: "tiling 合理：算子读取量为输入的 {read_redundancy:.2f} 倍。"}
tiling_redundant: {en: "Tiling is redundant: kernels read {read_redundancy:.2f} times their inputs.", zh: "tiling 存在冗余：算子读取量为输入的 {read_redundancy:.2f} 倍。"}
tiling_unknown: {en: "Tiling is not judged: that needs shapes, a known chip and aic_metrics=AiCMetrics.Memory.", zh: 未评估 tiling：需要 shape、已知芯片以及 aic_metrics=AiCMetrics.Memory。}
roofline_heading: {en: "Roofline of the costliest operators (time over all ranks and steps, share of the roof, bound)", zh: 耗时最多算子的 roofline（全部 rank 和迭代的总耗时、达到上限的比例、瓶颈）}
roofline_no_chip:
  en: >-
    The exact chip is not known, so there are no peaks. Give --soc the full name that npu-smi shows, such as 910B1 to 910B4,
    910_9382 or 910_9392 for an A3 (910C), 950PR_9579, 310P3 or 310B4.
  zh: 芯片的具体型号未知，因此没有峰值。请用 --soc 给出 npu-smi 显示的完整型号，如 910B1 至 910B4、A3（910C）的 910_9382 或 910_9392、950PR_9579、310P3 或 310B4。
bound_compute: {en: compute, zh: 计算}
bound_memory: {en: memory, zh: 访存}
bound_scalar: {en: scalar work, zh: 标量计算}
bound_latency: {en: latency, zh: 延迟}

launch_title: {en: "{run}, version {version}: {count:,} operator {count:launch/launches}", zh: "{run}，版本 {version}：{count:,} 次算子下发"}
launch_heading: {en: "{op_name}: {duration_ns:duration}, {op_type}, {blocks} {blocks:block/blocks}", zh: "{op_name}：{duration_ns:duration}，{op_type}，{blocks} 个 block"}
launch_bound:
  en: "Bound by {bound}. The busiest pipe, {busiest_pipe}, works {pipe_share:percent} of the time."
  zh: "瓶颈为{bound}。最忙的流水 {busiest_pipe} 利用率为 {pipe_share:percent}。"
launch_clock:
  en: "It ran at {mhz:,.0f} of a rated {rated_mhz:,.0f} MHz, so its time is not that of a device at full speed."
  zh: "运行频率为 {mhz:,.0f} MHz，低于额定的 {rated_mhz:,.0f} MHz，因此其耗时不代表设备全速时的表现。"
launch_speed: {en: "It reaches {tflops:.5g} TFLOPS.", zh: "算力达到 {tflops:.5g} TFLOPS。"}
launch_roof: {en: "That is {roof_share:percent} of its roof on the {soc}.", zh: "为 {soc} 上限的 {roof_share:percent}。"}
launch_cores:
  en: "It uses {cube_cores_used} cube and {vector_cores_used} vector {vector_cores_used:core/cores}. A {slowest_kind} core, in block {slowest_block}, runs longest: {imbalance:percent} longer than the mean {slowest_kind} core."
  zh: "使用 {cube_cores_used} 个 cube 核和 {vector_cores_used} 个 vector 核。耗时最长的是 block {slowest_block} 的 {slowest_kind} 核，比 {slowest_kind} 核的均值长 {imbalance:percent}。"
launch_traffic: {en: "It reads {read_bytes:size} and writes {written_bytes:size}.", zh: "读取 {read_bytes:size}，写入 {written_bytes:size}。"}
launch_hits: {en: "{l2_hit_rate:percent} of requests hit L2.", zh: "L2 命中率为 {l2_hit_rate:percent}。"}
launch_others: {en: Other launches, zh: 其他下发}
