compare_slower:
  en: "A step is {change:percent} slower: {base_ns:duration} became {new_ns:duration}. Its steps' scatter explains at most {noise_ns:duration}."
  zh: 每个迭代变慢 {change:percent}：从 {base_ns:duration} 变为 {new_ns:duration}。迭代间的波动最多只能解释 {noise_ns:duration}。
compare_faster:
  en: "A step is {change:percent} faster: {base_ns:duration} became {new_ns:duration}. Its steps' scatter explains at most {noise_ns:duration}."
  zh: 每个迭代变快 {change:percent}：从 {base_ns:duration} 变为 {new_ns:duration}。迭代间的波动最多只能解释 {noise_ns:duration}。
compare_noise:
  en: "No real change: a step took {base_ns:duration} and takes {new_ns:duration}, within the noise of {noise_ns:duration}."
  zh: 没有实质变化：每个迭代从 {base_ns:duration} 变为 {new_ns:duration}，在 {noise_ns:duration} 的噪声范围内。
compare_cannot_tell:
  en: >-
    A step took {base_ns:duration} and takes {new_ns:duration}, which differ by {change:percent}. The steps are too few
    or too unlike, so that cannot be told from noise.
  zh: 每个迭代从 {base_ns:duration} 变为 {new_ns:duration}，相差 {change:percent}。迭代太少或波动太大，无法与噪声区分。
compare_title:
  en: "{new} against {base}"
  zh: "{new} 对比 {base}"
compare_step: {en: Step time, zh: 迭代耗时}
compare_scope:
  en: Means over {base_ranks} rank(s) and {base_steps} step(s), against {new_ranks} rank(s) and {new_steps} step(s).
  zh: 基准为 {base_ranks} 个 rank、{base_steps} 个迭代的平均，对比方为 {new_ranks} 个 rank、{new_steps} 个迭代的平均。
compare_causes: {en: "Causes, which add up to the change", zh: 变化的原因（合计等于总变化）}
compare_others: {en: all others, zh: 其他}
compare_induced:
  en: "{induced_ns:duration} of it as others' waiting"
  zh: 其中 {induced_ns:duration} 是其他 rank 的等待
compare_appeared: {en: appeared, zh: 新出现}
compare_vanished: {en: vanished, zh: 已消失}
compare_not_recorded: {en: Recorded in only one of the two runs., zh: 只有一方记录了此类数据。}
compare_presence:
  en: "{appeared} appeared, {vanished} vanished"
  zh: 新出现 {appeared} 项，消失 {vanished} 项
compare_section_categories: {en: Categories, zh: 算子类别}
compare_section_operators: {en: Framework operators, zh: 框架算子}
compare_section_top_operators: {en: Top-level operators, zh: 顶层算子}
compare_section_kernels: {en: Kernels, zh: Kernel}
compare_section_shapes: {en: Kernels by shape, zh: 按 shape 统计的 Kernel}
compare_section_modules: {en: "Modules, inner ones included", zh: 模块（含子模块）}
compare_section_module_self: {en: Modules, zh: 模块}
compare_section_communication: {en: Communication, zh: 通信}
compare_section_communication_tasks: {en: Communication tasks, zh: 通信子任务}
compare_section_apis: {en: "Host calls, inner ones included", zh: Host 调用（含子调用）}
compare_section_api_self: {en: Host calls, zh: Host 调用}
compare_section_memory: {en: Memory allocated, zh: 内存申请量}
compare_section_memory_peaks: {en: Memory peaks, zh: 内存峰值}
