compare_slower:
  en: "A step is {change:percent} slower: {base_ns:duration} became {new_ns:duration}. Its steps' scatter explains at most {noise_ns:duration}."
  zh: 每个迭代变慢 {change:percent}：从 {base_ns:duration} 变为 {new_ns:duration}。迭代间的波动最多只能解释 {noise_ns:duration}。
compare_faster:
  en: "A step is {change:percent} faster: {base_ns:duration} became {new_ns:duration}. Its steps' scatter explains at most {noise_ns:duration}."
  zh: 每个迭代变快 {change:percent}：从 {base_ns:duration} 变为 {new_ns:duration}。迭代间的波动最多只能解释 {noise_ns:duration}。
compare_slower_device:
  en: >-
    The device is slower: computing takes {moved_ns:duration} more a step, which is beyond its own scatter.
    A step took {base_ns:duration} and takes {new_ns:duration}, which scatters too much to show that.
  zh: 设备变慢：每个迭代的计算多用 {moved_ns:duration}，超出其自身的波动。迭代耗时从 {base_ns:duration} 变为 {new_ns:duration}，因波动太大而无法体现。
compare_faster_device:
  en: >-
    The device is faster: computing takes {moved_ns:duration} less a step, which is beyond its own scatter.
    A step took {base_ns:duration} and takes {new_ns:duration}, which scatters too much to show that.
  zh: 设备变快：每个迭代的计算少用 {moved_ns:duration}，超出其自身的波动。迭代耗时从 {base_ns:duration} 变为 {new_ns:duration}，因波动太大而无法体现。
compare_hidden_computing:
  en: "Computing did change, by {computing_change_ns:duration} a step, but other parts make up for it."
  zh: 计算耗时确有变化（每个迭代 {computing_change_ns:duration}），但被其他部分抵消。
compare_own_work:
  en: "{cause} went from {base_ns:duration} to {new_ns:duration} a step."
  zh: "{cause} 从每个迭代 {base_ns:duration} 变为 {new_ns:duration}。"
compare_made_up:
  en: "The step does not show it, chiefly as {cause} went from {base_ns:duration} to {new_ns:duration}."
  zh: 迭代耗时未体现这一变化，主要因为 {cause} 从 {base_ns:duration} 变为 {new_ns:duration}。
compare_lone_rank:
  en: "The time of {name} changed most on rank {rank}, from {base_ns:duration} to {new_ns:duration}."
  zh: "{name} 的耗时在 rank {rank} 上变化最大，从 {base_ns:duration} 变为 {new_ns:duration}。"
compare_real: {en: "beyond its noise of {noise_ns:duration}", zh: "超出其噪声 {noise_ns:duration}"}
compare_chance: {en: "within its noise of {noise_ns:duration}", zh: "在其噪声 {noise_ns:duration} 以内"}
compare_call_base:
  en: "A call of the base's costliest kernel, {name}, takes {call_ns:duration} ({calls:,.0f} {calls:call/calls})."
  zh: 基线中耗时最多的算子 {name} 每次调用 {call_ns:duration}（共 {calls:,.0f} 次）。
compare_call_new:
  en: "A call of the new run's, {name}, takes {call_ns:duration} ({calls:,.0f} {calls:call/calls})."
  zh: 新运行中耗时最多的算子 {name} 每次调用 {call_ns:duration}（共 {calls:,.0f} 次）。
compare_a_call: {en: "{times} a call", zh: "每次 {times}"}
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
  en: Means over {base_ranks} {base_ranks:rank/ranks} and {base_steps} {base_steps:step/steps}, against {new_ranks} {new_ranks:rank/ranks} and {new_steps} {new_steps:step/steps}.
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
compare_section_kernels: {en: Kernels, zh: Kernel}
compare_section_module_self: {en: Modules, zh: 模块}
compare_section_communication: {en: Communication, zh: 通信}
compare_section_api_self: {en: Host calls, zh: Host 调用}
compare_section_memory_peaks: {en: Memory peaks, zh: 内存峰值}
compare_gaps: {en: Not compared, zh: 未比对的部分}
compare_side_base: {en: base, zh: 基线}
compare_side_new: {en: new, zh: 新运行}
compare_ranks_unpaired:
  en: "{ranks:Rank/Ranks} {ranks:ranges} could not be compared, as the other side lacks {ranks:it/them}."
  zh: 另一侧缺少 rank {ranks:ranges}，因此无法比对。
compare_steps_unpaired:
  en: Step {steps:ranges} could not be compared, as the other side lacks it.
  zh: 另一侧缺少迭代 {steps:ranges}，因此无法比对。
compare_ends_early:
  en: Step {steps:ranges} ends before the other side's last {calls:,} {calls:call/calls}, which could not be compared.
  zh: 迭代 {steps:ranges} 在另一侧最后 {calls:,} 次调用之前就已结束，这些调用无法比对。
compare_unlike_work:
  en: >-
    It has no step marks, so its whole capture is one step, and the two sides ran different numbers of kernels
    ({base:,.0f} and {new:,.0f}). Mark the steps, or capture the same work in both.
  zh: 没有迭代标记，整个采集视为一个迭代，而两侧的 kernel 数量不同（{base:,.0f} 与 {new:,.0f}）。请标记迭代，或采集相同的工作。
compare_not_whole:
  en: "Cannot tell: not all could be compared. What was compared takes {base_ns:duration} in the base, and {new_ns:duration} now."
  zh: 无法判断：部分内容未能比对。已比对部分在基线中耗时 {base_ns:duration}，现为 {new_ns:duration}。
