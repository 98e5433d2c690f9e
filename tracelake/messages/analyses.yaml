analysis_done:
  en: "See the table {table}."
  zh: "见表 {table}。"
capture_device:
  en: "No kernel was recorded. Profile with ProfilerActivity.NPU, and keep kernel_details.csv or the database."
  zh: "未记录任何 kernel。请开启 ProfilerActivity.NPU 采集，并保留 kernel_details.csv 或数据库。"
capture_communication:
  en: "No communication operator was recorded. Profile a distributed job on all its ranks, at Level1."
  zh: "未记录任何通信算子。请以 Level1 采集分布式作业的所有 rank。"
capture_links:
  en: "No traffic on links was recorded. Profile with profiler_level=ProfilerLevel.Level1."
  zh: "未记录链路流量。请以 profiler_level=ProfilerLevel.Level1 采集。"
capture_groups:
  en: "Nothing says what each group is for. Name the process groups, so that profiler_metadata.json has parallel_group_info; MindSpeed does."
  zh: "无法得知各通信域的用途。请为进程组命名，使 profiler_metadata.json 含有 parallel_group_info（MindSpeed 会自动写入）。"
capture_host_calls:
  en: "No call into CANN was recorded. Profile at Level1, and keep trace_view.json or the database."
  zh: "未记录 CANN 调用。请以 Level1 采集，并保留 trace_view.json 或数据库。"
capture_modules:
  en: "No layer was recorded. Profile with ProfilerActivity.CPU and with_modules=True, and keep trace_view.json or the database."
  zh: "未记录模型层。请开启 ProfilerActivity.CPU 和 with_modules=True，并保留 trace_view.json 或数据库。"
capture_shapes:
  en: "No product, attention or convolution has shapes. Profile at Level1 with record_shapes=True."
  zh: "矩阵乘、attention 和卷积均无 shape。请以 Level1 并开启 record_shapes=True 采集。"
capture_chip:
  en: "The chip's peak is not known, so there are FLOPs but no MFU. Give --soc ({chips:list}) or --set peak_tflops=N, or keep the dump's PROF_* folder."
  zh: "芯片峰值未知，因此只有 FLOPs 而没有 MFU。请指定 --soc（{chips:list}）或 --set peak_tflops=N，或保留 PROF_* 目录。"
capture_pipeline:
  en: "No send or receive was recorded. If the job has a pipeline, profile a whole step on each stage and keep its kernels."
  zh: "未记录 send 或 receive。若作业使用流水线并行，请在每个 stage 上采集完整的 step 并保留 kernel 数据。"
capture_experts:
  en: "No GroupedMatmul has shapes. If the model has experts, profile at Level1 with record_shapes=True."
  zh: "没有带 shape 的 GroupedMatmul。若模型含有专家层，请以 Level1 并开启 record_shapes=True 采集。"
capture_frequency:
  en: "No AI Core frequency was recorded. Keep the timeline or the database; older chips record none."
  zh: "未记录 AI Core 频率。请保留 timeline 或数据库；较早的芯片不记录频率。"
capture_marks:
  en: "No region was marked. Call torch_npu.npu.mstx.range_start and range_end, and profile with mstx=True."
  zh: "没有打点区间。请调用 torch_npu.npu.mstx.range_start 和 range_end，并以 mstx=True 采集。"
capture_communication_marks:
  en: "No communication was marked. Profile with mstx=True and the domain communication; at Level0 and above it is not needed."
  zh: "没有通信打点。请以 mstx=True 并包含 communication 域采集；Level0 及以上无需此项。"
