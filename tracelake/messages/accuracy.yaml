probe_processes_skipped:
  en: "Not read: {count:,} {count:process/processes} without a rank beside the ranks, such as {names:list}. They are usually data loaders."
  zh: "未读取：与各 rank 并列的 {count:,} 个无 rank 进程（如 {names:list}），通常是数据加载进程。"
probe_step_empty:
  en: Records no call, so this step of this rank is missing from the results.
  zh: 未记录任何调用，结果中缺少该 rank 的这个迭代。
probe_tensors_unread:
  en: "{count:,} {count:tensor/tensors} {count:was/were} not read, as {what}. They are compared by their statistics."
  zh: "{count:,} 个张量未读取（{what}），按统计量比对。"
monitor_blank_rows:
  en: "{count:,} {count:row/rows} {count:has/have} only empty figures, which is how pandas saves {what}, and {count:was/were} read so."
  zh: "{count:,} 行的统计量全为空（pandas 即如此保存 {what}），已按此读取。"
training_anomaly_seen:
  en: >-
    A spike or NaN shows from step {step}, on rank {rank} in {name} ({kind}). Where it began cannot be told, as part of the
    input is missing.
  zh: 自迭代 {step} 起，rank {rank} 的 {name}（{kind}）出现尖刺或 NaN。由于部分输入缺失，无法判断其来源。
training_spike:
  en: >-
    A spike began at step {step} on rank {rank}, in {name} ({kind}): {size:.4g}, which is {ratio:,.1f} times its usual
    {usual:.4g}. It reached {reached:,} {reached:rank/ranks}, and shows until step {last_step}.
  zh: >-
    尖刺始于迭代 {step}、rank {rank} 的 {name}（{kind}）：{size:.4g}，是通常值 {usual:.4g} 的 {ratio:,.1f} 倍。
    波及 {reached:,} 个 rank，持续到迭代 {last_step}。
training_nan:
  en: >-
    NaN or infinity began at step {step} on rank {rank}, in {name} ({kind}). It reached {reached:,} {reached:rank/ranks}, and shows
    until step {last_step}.
  zh: NaN 或无穷大始于迭代 {step}、rank {rank} 的 {name}（{kind}）。波及 {reached:,} 个 rank，持续到迭代 {last_step}。
accuracy_heading: {en: Accuracy, zh: 精度}
accuracy_no_anomaly:
  en: No NaN, infinity or spike in the {steps:,} {steps:step/steps} monitored. A spike shows only after the first few.
  zh: 监控的 {steps:,} 个迭代中没有 NaN、无穷大或尖刺。最初几个迭代无法判断尖刺。
accuracy_no_nan:
  en: No NaN or infinity in {calls:,} calls, masks aside. To find a divergence, compare this run with a sound one.
  zh: "{calls:,} 次调用中没有 NaN 或无穷大（掩码除外）。要定位偏差，请与正常的运行比对。"
accuracy_not_recorded:
  en: The dump holds no statistics, so it cannot show a NaN.
  zh: 数据中没有统计量，无法判断 NaN。
accuracy_nan:
  en: The first NaN or infinity is at step {step} on rank {rank}, in {name} ({slot}).
  zh: 第一个 NaN 或无穷大出现在迭代 {step}、rank {rank} 的 {name}（{slot}）。
accuracy_nan_seen:
  en: >-
    There is a NaN or infinity at step {step} on rank {rank}, in {name} ({slot}). Where it arose cannot be told, as it may have
    come from a part of the dump that is missing.
  zh: 迭代 {step}、rank {rank} 的 {name}（{slot}）含有 NaN 或无穷大。它可能来自缺失的那部分数据，因此无法判断其来源。
accuracy_cannot_tell:
  en: >-
    Cannot tell whether or where the runs part, as not all could be compared. Of the {tensors:,} tensors that were,
    {differing:,} differ by more than rounding.
  zh: 部分内容未能比对，无法判断两次运行是否或在何处出现偏差。已比对的 {tensors:,} 个张量中有 {differing:,} 个的差异超出舍入范围。
accuracy_divergence:
  en: >-
    The runs part at step {step} on {ranks:rank/ranks} {ranks:ranges}, in {name} ({slot}). Its norm goes from {base_norm:.7g} to {norm:.7g};
    the scaled error is {scaled_error:.2g}.
  zh: >-
    两次运行在迭代 {step}、rank {ranks:ranges} 的 {name}（{slot}）开始出现偏差。其范数由 {base_norm:.7g} 变为 {norm:.7g}，
    归一化误差为 {scaled_error:.2g}。
accuracy_cause_output: {en: The call's inputs were sound., zh: 该调用的输入正常。}
accuracy_cause_communication:
  en: No rank that was dumped is known to have sent it so; suspect the communication, or a rank that was not dumped.
  zh: 未发现已采集的 rank 发出这样的数据；请怀疑通信本身或未采集的 rank。
accuracy_cause_input:
  en: It was given to the call so, by the data, the optimizer or code that was not dumped.
  zh: 传入该调用时即已如此，来自数据、优化器或未采集的代码。
accuracy_cause_parameter:
  en: The weight was so before the call; suspect its initialisation, a checkpoint or the optimizer.
  zh: 该权重在调用之前即已如此；请怀疑初始化、检查点或优化器。
accuracy_arguments:
  en: "Arguments that differ: {changed_arguments}"
  zh: 不同的参数：{changed_arguments}
accuracy_module: {en: "Module: {module}", zh: "模块：{module}"}
accuracy_source: {en: "Source: {source}: {code}", zh: "源码：{source}：{code}"}
accuracy_equal:
  en: All {tensors:,} tensors compared are equal.
  zh: 比对的 {tensors:,} 个张量全部相同。
accuracy_rounding:
  en: >-
    No divergence: {tensors:,} tensors differ only by rounding, by a scaled error of {largest_error:.2g} at most. The
    first that is not identical is {first_unequal}.
  zh: 没有偏差：{tensors:,} 个张量仅有舍入差异，归一化误差最大为 {largest_error:.2g}。第一个不完全相同的是 {first_unequal}。
accuracy_drifted:
  en: >-
    The runs drift apart, at no one call: {differing:,} of {tensors:,} tensors are past the tolerance, first
    {first_differing}. The largest scaled error is {largest_error:.2g}.
  zh: >-
    两次运行逐渐偏离，并非始于某一次调用：{tensors:,} 个张量中有 {differing:,} 个超出容差，第一个是 {first_differing}。
    归一化误差最大为 {largest_error:.2g}。
accuracy_diverged:
  en: "{differing:,} of {tensors:,} tensors differ by more than rounding."
  zh: "{tensors:,} 个张量中有 {differing:,} 个的差异超出舍入范围。"
accuracy_by_statistics:
  en: "{by_statistics:,} were compared by statistics alone, which cannot show elements that changed places."
  zh: 其中 {by_statistics:,} 个仅按统计量比对，无法发现元素位置的变化。
accuracy_unmatched:
  en: >-
    Not compared: {calls_only_in_base:,} {calls_only_in_base:call/calls} that only the base has, and {calls_only_in_new:,} that only the new run
    has. `unmatched_calls` in --format json lists them.
  zh: >-
    未比对：{calls_only_in_base:,} 次调用仅见于基线，{calls_only_in_new:,} 次仅见于新运行。
    见 --format json 中的 `unmatched_calls`。
fix_training_anomaly:
  en: Dump that step's tensors with msProbe, here and on a sound device, and give both to `tracelake compare`.
  zh: 用 msProbe 在此设备和正常设备上分别采集该迭代的张量，再用 `tracelake compare` 比对。
need_training_statistics:
  en: Record the job with msProbe's training monitor or its statistics dump.
  zh: 请用 msProbe 的训练状态监控或统计量采集记录该任务。
section_accuracy: {en: Accuracy, zh: 精度}
figure_nan_origin: {en: Where the first NaN or infinity arose, zh: 第一个 NaN 或无穷大的来源}
figure_nan_spread: {en: Tensors with NaN or infinity, zh: 含 NaN 或无穷大的张量}
figure_training_anomalies: {en: "Spikes and NaN, gravest first", zh: 尖刺与 NaN（按严重程度排序）}
figure_training_norms: {en: Norms over steps, zh: 范数随迭代的变化}
figure_training_norms_note:
  en: Tensors at which something began, and one of each kind; the first four ranks, and those at fault. A gap is a NaN.
  zh: 异常起始处的张量及每类各一个张量；前 4 个 rank 和出问题的 rank。断开处为 NaN。
figure_first_divergence: {en: Where the runs part, zh: 首个偏差}
figure_differing_tensors: {en: "Tensors that differ by more than rounding, in order", zh: 差异超出舍入范围的张量（按执行顺序）}
column_slot: {en: Tensor, zh: 张量}
column_code: {en: Statement, zh: 语句}
column_norm: {en: Norm, zh: 范数}
column_base_norm: {en: Base norm, zh: 基线范数}
column_scaled_error: {en: Scaled error, zh: 归一化误差}
column_cosine: {en: Cosine, zh: 余弦相似度}
column_nan_share: {en: Share of tensors, zh: 张量占比}
