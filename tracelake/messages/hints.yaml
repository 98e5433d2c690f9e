# What to capture, where the profiler is not torch_npu's. `_fitting_hints` chooses.
hint_not_in_this_kind: {en: This kind of capture does not give what that needs., zh: 此类采集不提供所需的数据。}
hint_read_traces: {en: "That is in the traces, if it was recorded. Run again without --traces.", zh: 该数据（如已采集）在 trace 中。请去掉 --traces 重新运行。}
hint_all_ranks: {en: "If the job is distributed, capture all its ranks.", zh: 若为分布式作业，请采集全部 rank。}
hint_activities_gpu:
  en: Profile with torch.profiler, with both ProfilerActivity.CPU and ProfilerActivity.CUDA.
  zh: 请使用 torch.profiler 采集，并同时开启 ProfilerActivity.CPU 和 ProfilerActivity.CUDA。
hint_modules_gpu: {en: No layer was recorded. Profile with with_stack=True., zh: 未记录模型层。请开启 with_stack=True 采集。}
hint_memory_gpu: {en: Capture three or more steps with profile_memory=True., zh: 请以 profile_memory=True 采集至少三个迭代。}
hint_shapes_gpu:
  en: "No aten::mm, addmm, bmm or baddbmm has shapes. Profile with record_shapes=True, outside a graph."
  zh: "aten::mm、addmm、bmm 和 baddbmm 均无 shape。请在非图模式下开启 record_shapes=True 采集。"
hint_peak_gpu:
  en: The peaks of GPUs are not known. Give the FP16 peak with --set peak_tflops=N.
  zh: GPU 的峰值未知。请用 --set peak_tflops=N 给出 FP16 峰值。
hint_no_tiling: {en: Tiling is not judged on a GPU., zh: 不评估 GPU 上的 tiling。}
hint_tiling:
  en: "Tiling is not judged: that needs shapes, a known chip and the AI Core metrics Memory."
  zh: 未评估 tiling：需要 shape、已知芯片以及 AI Core 的 Memory 指标。
hint_pipes_mindspore:
  en: Profile at Level1 with aic_metrics=AicoreMetrics.PipeUtilization.
  zh: 请以 Level1 和 aic_metrics=AicoreMetrics.PipeUtilization 采集。
hint_marks_mindspore:
  en: "No region was marked. Mark it with MindSpore's mstx, and profile with mstx=True."
  zh: 没有打点区间。请用 MindSpore 的 mstx 打点，并以 mstx=True 采集。
hint_needs_a_framework: {en: "That takes the framework's own profiler, in place of msprof.", zh: 这需要使用框架自带的 profiler，而非 msprof。}
hint_tasks_msprof:
  en: "Kernels with their types and shapes take msprof --task-time=l1, and op_summary or the database."
  zh: 如需带类型和 shape 的算子数据，请使用 msprof --task-time=l1，并保留 op_summary 或数据库。
hint_links_msprof:
  en: "If the job is distributed, run msprof --task-time=l1 on all its ranks, and keep the whole PROF_* folders."
  zh: 若为分布式作业，请在全部 rank 上使用 msprof --task-time=l1，并保留完整的 PROF_* 目录。
hint_cores_msprof:
  en: "Run msprof with --task-time=l1, and give --soc or keep the whole PROF_* folder."
  zh: 请使用 msprof --task-time=l1，并指定 --soc 或保留完整的 PROF_* 目录。
hint_calls_msprof:
  en: "No call into CANN was recorded. Run msprof with --ascendcl=on --runtime-api=on, and keep the timeline or the database."
  zh: 未记录 CANN 调用。请使用 msprof --ascendcl=on --runtime-api=on，并保留 timeline 或数据库。
hint_pipes_msprof:
  en: Run msprof with --task-time=l1 --ai-core=on --aic-metrics=PipeUtilization.
  zh: 请使用 msprof --task-time=l1 --ai-core=on --aic-metrics=PipeUtilization 采集。
hint_marks_msprof:
  en: "No region was marked. Mark it with mstx, and run msprof with --msproftx=on."
  zh: 没有打点区间。请用 mstx 打点，并使用 msprof --msproftx=on 采集。
hint_system_msprof:
  en: No counter was sampled over time. Run msprof with --sys-hardware-mem=on.
  zh: 未按时间采样任何计数器。请使用 msprof --sys-hardware-mem=on 采集。
level_0_msprof:
  en: "{ranks:Rank/Ranks} {ranks:ranges} used profiler level 0. Shapes, links and some operator types need msprof --task-time=l1."
  zh: rank {ranks:ranges} 使用了 0 级采集。完整的算子类型、shape 和链路需要 msprof --task-time=l1。
no_step_marks_msprof:
  en: The kernels of {ranks:rank/ranks} {ranks:ranges} have no steps, so the whole capture counts as one. A framework's own profiler can mark them.
  zh: rank {ranks:ranges} 的算子没有迭代标记，整个采集按一个迭代处理。框架自带的 profiler 可以标记迭代。
no_step_marks_without_cpu:
  en: >-
    The kernels of {ranks:rank/ranks} {ranks:ranges} have no steps, so the whole capture counts as one. Steps are marked on the host: add
    ProfilerActivity.CPU to the activities.
  zh: rank {ranks:ranges} 的算子没有迭代标记，整个采集按一个迭代处理。迭代标记记录在 host 侧，请在 activities 中加入 ProfilerActivity.CPU。
