capture_aborted:
  en: >-
    Collection was aborted: there is no end_info, and the device wrote no data. The program probably crashed or was
    killed before the profiler stopped. Only host calls are left; profile it again.
  zh: 采集被中止：没有 end_info，设备也未写出数据。程序可能在采集结束前崩溃或被终止。仅剩 Host 侧调用，请重新采集。
capture_unfinished:
  en: There is no end_info. Collection did not stop cleanly, so the capture may be cut off.
  zh: 没有 end_info。采集未正常结束，数据可能不完整。
no_framework:
  en: >-
    Written without a framework's profiler. Kernel, communication and system analyses apply; those of framework
    operators, modules and data loading do not.
  zh: 未经框架的 profiler 采集。可做算子、通信和系统分析；无法做框架算子、模块和数据加载分析。
older_exports:
  en: "Exported more than once. The newest export was read, and {count:,} older {count:file/files} {count:was/were} not."
  zh: "存在多次导出。已读取最新的一次，{count:,} 个较旧的文件未读取。"
slices_missing:
  en: "Partial: {slices:slice/slices} {slices:ranges} of {what} {slices:is/are} missing."
  zh: "数据不完整：{what} 缺少分片 {slices:ranges}。"
files_not_read:
  en: "No table takes these files, so they were not read: {files:list}."
  zh: "以下文件没有对应的表，未读取：{files:list}。"
kernels_from:
  en: "There is no usable table of kernels (kernel_details or op_summary), so they come from {source}, without shapes or counters."
  zh: "没有可用的算子表（kernel_details 或 op_summary），算子取自 {source}，不含 shape 和计数器。"
iterations_as_steps:
  en: "{count} graphs ran. Steps are the iterations of model {model}, which took longest."
  zh: "共运行 {count} 张图。以耗时最长的模型 {model} 的迭代作为 step。"
decoded_raw:
  en: >-
    Captured but never exported, so tracelake decoded the raw data itself, which gives less than an export. On a machine
    with CANN, run {command} and then run again, or name the vendor's exporter with --exporter.
  zh: 已采集但未导出，tracelake 自行解码了原始数据，信息少于导出结果。请在装有 CANN 的机器上执行 {command} 后重新运行，或用 --exporter 指定官方导出工具。
framework_not_exported:
  en: >-
    Only the PROF folder's export was read, so this rank has no framework operators or profiler steps. For those, run
    {command} on a machine with CANN, then run again.
  zh: 只读取了 PROF 目录的导出结果，该 rank 没有框架算子和 profiler step。如需这些数据，请在装有 CANN 的机器上执行 {command} 后重新运行。
raw_not_decoded:
  en: >-
    Captured but never exported, and no kernel could be decoded from the raw data. On a machine with CANN, run {command}
    and then run again, or name the vendor's exporter with --exporter.
  zh: 已采集但未导出，且未能从原始数据解码出算子。请在装有 CANN 的机器上执行 {command} 后重新运行，或用 --exporter 指定官方导出工具。
raw_files_not_read:
  en: "These raw files were not decoded: {files:list}."
  zh: "以下原始文件未解码：{files:list}。"
raw_records_damaged:
  en: "Partial: {count:,} {count:record/records} of {what} {count:is/are} damaged or cut off, and {count:was/were} left out."
  zh: "数据不完整：{what} 中有 {count:,} 条记录损坏或被截断，已略去。"
raw_unpaired:
  en: "{count:,} {what} {count:record/records} {count:has/have} a start without an end, or an end without a start, and {count:was/were} left out."
  zh: "{count:,} 条 {what} 记录只有开始或只有结束，已略去。"
raw_log_short:
  en: "The task log is missing or cut short, so {count:,} {what}{count:/s} of the training trace {count:is/are} not counted among the kernels. Step times cover only the log; `iterations` covers the whole trace."
  zh: "任务日志缺失或不完整，训练轨迹中的 {count:,} 条 {what} 记录未计为 kernel。步骤耗时只覆盖日志范围；`iterations` 覆盖整个轨迹。"
raw_unnamed:
  en: "{count:,} {what}{count:/s} {count:matches/match} no host record, so {count:it has/they have} no name."
  zh: "{count:,} 个 {what} 没有对应的 Host 记录，因此没有名称。"
raw_communication:
  en: >-
    Communication operators are taken to span the tasks that they launched. Their groups, sizes and links need an export.
  zh: 通信算子的区间按其下发的任务推得；通信域、数据量和链路需要导出后才有。
exporter_used:
  en: "Never exported, so {exporter} was run on a scratch copy."
  zh: "数据未导出，已在临时副本上运行 {exporter}。"
exporter_failed:
  en: "{exporter} gave no export: {cause}. The raw data was decoded without it."
  zh: "{exporter} 未能导出：{cause}。已改为直接解码原始数据。"
no_gpu_kernels:
  en: Holds no GPU kernels, so it was probably recorded without ProfilerActivity.CUDA. This is not an idle rank.
  zh: 不含 GPU 算子，采集时可能未启用 ProfilerActivity.CUDA。这不代表该 rank 空闲。
lines_broken:
  en: "Partial: {count:,} {count:line/lines} {count:is/are} not {what} and {count:was/were} left out."
  zh: "数据不完整：{count:,} 行不是 {what}，已略去。"
line_unfinished:
  en: Ends in half a line, as a file that is still being written does. The next run reads on from there.
  zh: 文件以半行结束，可能仍在写入。下次运行将从此处继续读取。
monitor_gaps:
  en: >-
    Monitoring records only the kinds and names that it was asked for, so time without kernels need not be idle time.
  zh: 监控只记录指定的类型和名称，没有算子的时间不一定是空闲时间。
monitor_restarted:
  en: >-
    The job began again and wrote its file anew, {count} {count:time/times}. The earlier records are kept. A step that was done
    again counts as it was done last.
  zh: 任务重启并重写了文件，共 {count} 次。之前的记录已保留；重复执行的 step 以最后一次为准。
archive_entries_refused:
  en: "Refused {count:,} entries that lead out of the archive or are no plain files; the first is {name!r}."
  zh: "已拒绝 {count:,} 个指向压缩包之外或不是普通文件的条目；第一个是 {name!r}。"
archive_nested:
  en: An archive inside an archive is not opened. Unpack the outer one, then run again.
  zh: 不会打开压缩包内的压缩包。请先解开外层，然后重新运行。
cluster_output_only:
  en: >-
    Only the output of msprof-analyze was read, so there are step times and summaries of communication, but no kernels or
    host calls. For a cause, get the ranks' own folders.
  zh: 只读取了 msprof-analyze 的输出，仅有迭代耗时和通信汇总，没有算子和 Host 侧调用。如需定位原因，请提供各 rank 的原始目录。
links_without_group:
  en: "{count:,} {count:link/links} {count:is/are} of no listed group, as those of sends and receives are, and {count:was/were} left out."
  zh: "{count:,} 条链路不属于任何已列出的通信域（如 send/receive），已略去。"
files_seen:
  en: "Seen: {files:list}. None has the content of a profile that can be read alone."
  zh: "看到的文件：{files:list}。其中没有可单独读取的性能数据。"
no_file_seen:
  en: It holds no file.
  zh: 其中没有文件。
known_by_name:
  en: "It has the content of a {kind}, and is read under that name, away from the dumps that it was made from."
  zh: "其内容是 {kind}，使用该名称并与生成它的采集数据分开存放即可读取。"
counters_alone:
  en: "It holds counters of an operator profile, which are read with their launch's OpBasicInfo.csv beside them."
  zh: "这是算子性能数据的计数器，需要与该次下发的 OpBasicInfo.csv 放在一起才能读取。"
known_not_alone:
  en: "It is a {kind}, which only adds to the other files of its dump."
  zh: "这是 {kind}，只能与同一份采集数据的其他文件一起读取。"
what_would_do:
  en: >-
    What would do: the profiler's folders (*_ascend_pt, *_ascend_ms, PROF_*), or under any name a kernel_details, op_summary,
    op_statistic or step_trace_time table (CSV or xlsx), a trace, a profiler's database, or a cluster_analysis_output.
  zh: >-
    可用的输入：profiler 的输出目录（*_ascend_pt、*_ascend_ms、PROF_*），或任意命名的 kernel_details、op_summary、op_statistic、step_trace_time
    表格（CSV 或 xlsx）、trace、profiler 数据库，以及 cluster_analysis_output。
