ranks_missing:
  en: "Not captured: {ranks:rank/ranks} {ranks:ranges} ({count} beside the {captured} captured). The cause of a slowdown may lie there."
  zh: "未采集：rank {ranks:ranges}（已采集 {captured} 个，缺少 {count} 个）。变慢的原因可能就在其中。"
level_0:
  en: "{ranks:Rank/Ranks} {ranks:ranges} used profiler level 0. Shapes, counters, links and some operator types need Level1."
  zh: rank {ranks:ranges} 使用了 Level0 采集。完整的算子类型、shape、硬件计数器和链路需要 Level1。
no_step_marks:
  en: The kernels of {ranks:rank/ranks} {ranks:ranges} have no steps, so the whole capture counts as one. Call profiler.step() to get them.
  zh: rank {ranks:ranges} 的算子没有迭代标记，整个采集按一个迭代处理。调用 profiler.step() 可获得迭代划分。
no_communication:
  en: Several ranks were captured, yet no communication was found. They may not be of one job.
  zh: 采集了多个 rank，却没有发现任何通信。它们可能不属于同一个任务。
soc_unknown:
  en: "The chip {soc} is not known, or is a family of chips that differ, so there are no peaks to judge it by. --soc takes {known:list}."
  zh: "芯片 {soc} 未知，或对应多款规格不同的芯片，因此没有可供比较的峰值。--soc 可取 {known:list}。"
members_assumed:
  en: No metadata lists the members of group {group}. From its links they are assumed to be ranks {ranks:ranges}.
  zh: 元数据中没有通信组 {group} 的成员，根据链路假定为 rank {ranks:ranges}。
members_unknown:
  en: At least {count} {count:member/members} of group {group} {count:was/were} not captured and cannot be named; links to them have no dst_rank.
  zh: 通信组 {group} 至少有 {count} 个成员未被采集且无法确定编号，通往它们的链路没有 dst_rank。
durations_disagree:
  en: The summary and the kernel table disagree on the duration of {count} {count:operator/operators}, such as {name}. The latter is used.
  zh: 汇总文件与算子表中有 {count} 个通信算子的耗时不一致，例如 {name}。以算子表为准。
kernels_fall_short:
  en: >-
    The kernels add up to {measured:duration} of computing, but the dump's own summary says {reported:duration}.
    Kernels are missing, so the summary gives the times of the steps that lack them.
  zh: 算子合计计算耗时 {measured:duration}，而采集数据自带的汇总为 {reported:duration}，部分算子缺失，因此这些迭代的耗时取自该汇总。
miscounted_kernels:
  en: "The dump's own op_statistic counts {reported:,} kernels, but {read:,} of those types were read. A file is cut or edited, or its format has changed."
  zh: "采集数据自带的 op_statistic 统计了 {reported:,} 个算子，但实际读到 {read:,} 个。文件可能被截断或编辑过，或格式已变化。"
miscounted_calls:
  en: "The dump's own api_statistic counts {reported:,} AscendCL calls, but {read:,} of them were read. A file is cut or edited, or its format has changed."
  zh: "采集数据自带的 api_statistic 统计了 {reported:,} 次 AscendCL 调用，但实际读到 {read:,} 次。文件可能被截断或编辑过，或格式已变化。"
miscounted_operators:
  en: "The dump's own summary of communication lists {reported:,} operators, but {read:,} of them were read. A file is cut or edited, or its format has changed."
  zh: "采集数据自带的通信汇总列出 {reported:,} 个通信算子，但实际读到 {read:,} 个。文件可能被截断或编辑过，或格式已变化。"
miscounted_bytes:
  en: "The dump's own summary of communication counts {reported:,} bytes moved, but {read:,} were read. A file is cut or edited, or its format has changed."
  zh: "采集数据自带的通信汇总统计的传输量为 {reported:,} 字节，但实际读到 {read:,} 字节。文件可能被截断或编辑过，或格式已变化。"
miscounted_tasks:
  en: "The dump's own {source} has {reported:,} kernels or transfers, but {read:,} were read. A file is cut or edited, or its format has changed."
  zh: "采集数据自带的 {source} 中有 {reported:,} 个此类任务，但实际读到 {read:,} 个。文件可能被截断或编辑过，或格式已变化。"
model_failed:
  en: "The table {table} could not be built, so its rows are unknown: {cause}"
  zh: "表 {table} 构建失败，其内容未知：{cause}"
audit_failed:
  en: "{count} {count:row/rows} of {table} {count:fails/fail} the audit {audit}. Treat that table with care."
  zh: "表 {table} 有 {count} 行未通过审计 {audit}，请谨慎使用该表。"
models_skipped:
  en: "These tables are made from one that could not be built, so their rows are unknown too: {tables:list}."
  zh: "以下各表依赖构建失败的表，其内容同样未知：{tables:list}。"
figures_of_rank: {en: "The figures are rank {rank}'s; `problems` has the others.", zh: "以上为 rank {rank} 的数据，其余见 `problems`。"}
steps_absent:
  en: Step {steps:ranges} is missing, though other ranks have it.
  zh: 缺少迭代 {steps:ranges}，而其他 rank 有该迭代。
steps_short:
  en: Step {steps:ranges} lacks tensors that earlier steps or other ranks have. A file is cut, or still being written.
  zh: 迭代 {steps:ranges} 缺少更早的迭代或其他 rank 所具有的张量。文件被截断或仍在写入。
steps_without_kernels:
  en: The host marked step {steps:ranges} and other ranks ran it, but this rank's kernels end before it.
  zh: Host 标记了迭代 {steps:ranges} 且其他 rank 已执行，但该 rank 的 kernel 在此之前就已结束。
verdict_input_not_whole:
  en: This capture cannot tell whether a rank is slow. What was read shows no fault, but part of the input is missing; see `input_gaps`.
  zh: 本次采集无法判断是否存在慢 rank：已读取的部分未见异常，但部分输入缺失，见 `input_gaps`。
rule_input_not_whole:
  en: Found nothing in what was read, but part of the input is missing; see `input_gaps`.
  zh: 已读取的部分未发现问题，但部分输入缺失，见 `input_gaps`。
input_not_whole:
  en: Part of the input is missing, so it cannot be said that nothing is wrong. `input_gaps` lists what is missing.
  zh: 部分输入缺失，因此不能断定没有问题。缺失内容见 `input_gaps`。
