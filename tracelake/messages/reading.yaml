unreadable:
  en: "Not read: {cause}."
  zh: "无法读取：{cause}。"
folder_too_deep:
  en: "Not searched: folders are nested more than {limit} deep."
  zh: "未搜索：目录嵌套超过 {limit} 层。"
never_exported:
  en: >-
    Captured but never exported, so this rank is missing from the results. On a machine with CANN, call
    {command} on this folder, then run again.
  zh: 已采集但未导出，结果中缺少该 rank。请在装有 CANN 的机器上对此目录调用 {command}，然后重新运行。
nothing_exported:
  en: Holds neither exported files nor raw data, so this rank is missing from the results. Was it copied whole?
  zh: 既没有导出文件也没有原始数据，结果中缺少该 rank。请检查是否完整拷贝。
nothing_recorded:
  en: Holds no kernel, call or summary, so this rank is missing from the results.
  zh: 不含任何算子、调用或汇总数据，结果中缺少该 rank。
reader_failed:
  en: "Not read, through a fault in tracelake or damage that it does not know: {cause}."
  zh: "无法读取，原因是 tracelake 的缺陷或未知的文件损坏：{cause}。"
changed_while_read:
  en: Changed while it was being read, so what was read may be partial. Run again once it is finished.
  zh: 读取期间文件发生变化，读到的内容可能不完整。请在写入结束后重新运行。
missing_kernels:
  en: Missing, so this rank has no kernels. Its step times, if any, are the dump's own summary.
  zh: 文件缺失，该 rank 没有算子数据；其迭代耗时（如有）取自采集数据自带的汇总。
missing_host_calls:
  en: Missing, so this rank has no host calls, and its kernels no launchers.
  zh: 文件缺失，该 rank 没有 Host 侧调用，算子也没有下发来源。
trace_unread:
  en: Left unread for a first look.
  zh: 快速初诊，未读取该文件。
first_look:
  en: >-
    This is a first look: the traces of {ranks:rank/ranks} {ranks:ranges} ({bytes:size}) were not read. They would add the host's calls,
    why a device idles, the layers and lines behind kernels, and the advice that rests on those. They can change the
    verdict, the bottleneck and the gains, most of all where devices idle. Run again without --traces to read them, or with --traces RANKS for some.
  zh: >-
    这是快速初诊：未读取 rank {ranks:ranges} 的 trace（{bytes:size}）。读取后可得到 Host 侧调用、设备空闲的原因、算子对应的模型层和代码行，以及基于这些数据的建议；结论、瓶颈和收益也可能随之改变，设备空闲较多时尤其如此。去掉
    --traces 重新运行即可全部读取，或用 --traces RANKS 读取部分 rank。
first_look_hosts:
  en: To see what holds the host up, run again with --traces {flag}.
  zh: 要查看 Host 侧被什么拖慢，请加上 --traces {flag} 重新运行。
steps_in_unread_trace:
  en: The kernels of {ranks:rank/ranks} {ranks:ranges} name no steps. The step marks are in the traces, which were not read.
  zh: rank {ranks:ranges} 的算子表中没有迭代信息。迭代标记在 trace 中，本次未读取。
missing_traffic:
  en: Missing, so the dump's own summary of communication is lacking for this rank.
  zh: 文件缺失，该 rank 缺少采集数据自带的通信汇总。
missing_links:
  en: Missing, so this rank's links are known only as far as its communication tasks show them.
  zh: 文件缺失，该 rank 的链路只能由通信子任务推得。
missing_profiler_info:
  en: There is no profiler_info file. Collection may not have stopped cleanly, so the capture may be cut off.
  zh: 没有 profiler_info 文件。采集可能未正常结束，数据可能不完整。
no_kernels:
  en: Holds no kernels. This is not an idle or a fast rank; its step times, if any, are the dump's own summary.
  zh: 不含算子数据。这不代表该 rank 空闲或更快；其迭代耗时（如有）取自采集数据自带的汇总。
both_forms:
  en: The dump is there as text and as a database. Only the {used} was read.
  zh: 同时存在文本和数据库两种格式，只读取了 {used}。
database_in_use:
  en: Has changes waiting in a -wal file, which are not read. Close the program that has it open, then run again.
  zh: -wal 文件中有尚未写回的改动，未被读取。请关闭正在使用它的程序后重新运行。
rank_assumed:
  en: The dump names no rank; it is assumed to be rank {rank}.
  zh: 数据中没有 rank 编号，假定为 rank {rank}。
rank_conflict:
  en: Names rank {named}, but a more reliable source names rank {used}, which is used.
  zh: 此处标明 rank {named}，但更可靠的来源标明 rank {used}，以后者为准。
device_conflict:
  en: Names device {named}, but a more reliable source names device {used}, which is used.
  zh: 此处标明 device {named}，但更可靠的来源标明 device {used}，以后者为准。
several_devices:
  en: One process drove devices {devices:ranges}. Step times take them together; kernels.device tells them apart.
  zh: 一个进程使用了 device {devices:ranges}。迭代耗时按合并计算，可用 kernels.device 区分。
other_encoding:
  en: Not UTF-8; read as {encoding}.
  zh: 不是 UTF-8 编码，已按 {encoding} 读取。
cut_off_rows:
  en: Cut off in the middle of a row. The whole rows were read, so the data is partial.
  zh: 文件在一行中间被截断。已读取完整的行，数据不完整。
rows_without_value:
  en: "Partial: {count:,} {count:row/rows} without a usable {what} {count:was/were} left out."
  zh: "数据不完整：{count:,} 行缺少可用的 {what}，已略去。"
cells_not_numbers:
  en: "{count:,} {count:cell/cells} of the column {what} {count:is not a number/are not numbers}, and {count:was/were} read as unknown."
  zh: "列 {what} 中有 {count:,} 个单元格不是数字，按未知处理。"
events_set_aside:
  en: "{count:,} {count:event/events} for {what} {count:was/were} set aside: stamped 0, far outside the capture, or of impossible length."
  zh: "{what} 中有 {count:,} 个事件被剔除：时间戳为 0、远在采集区间之外或时长不合理。"
trace_cut_off:
  en: Cut off at byte {position:,}. The whole events were read, so host calls and launchers are partial.
  zh: 文件在第 {position:,} 字节处被截断。已读取完整的事件，Host 侧调用和下发来源不完整。
trace_broken:
  en: "Partial: {count:,} {count:event/events} {count:is/are} not valid JSON and {count:was/were} left out; the first is event {position:,} of the file."
  zh: "数据不完整：{count:,} 个事件不是合法的 JSON，已略去；第一个是文件中的第 {position:,} 个事件。"
total_rows:
  en: "{count:,} {count:row/rows} of totals or means, as a spreadsheet adds them, {count:was/were} left out."
  zh: "已略去 {count:,} 行合计或平均值（通常由电子表格添加）。"
arguments_too_deep:
  en: "The arguments of {count:,} {count:event/events} are nested more than {what} deep, and were left out."
  zh: "{count:,} 个事件的参数嵌套超过 {what} 层，已略去这些参数。"
trace_moved:
  en: "The trace's clock was moved by {seconds:,.3f} s, as scripts do for a viewer. It was moved back to that of the kernels."
  zh: "trace 的时钟被平移了 {seconds:,.3f} 秒（常见于为可视化而处理过的文件），已还原到算子表的时钟。"
none_launched:
  en: >-
    The trace marks {steps} {steps:step/steps}, and no kernel was launched in it. Either the work ran on the CPU, or
    ProfilerActivity.NPU was not among the activities.
  zh: trace 中标记了 {steps} 个 step，但没有下发任何算子。计算可能在 CPU 上进行，或 activities 中未包含 ProfilerActivity.NPU。
counters_wild:
  en: >-
    The cycle counters of {count:,} {count:kernel/kernels} far exceed their durations, so they are wrong. Their pipes' ratios are taken
    against the duration instead.
  zh: "{count:,} 个算子的 cycle 计数远超其耗时，计数有误。各流水的占比已改按算子耗时计算。"
launched_earlier:
  en: "{count:,} {count:kernel/kernels} {count:was/were} launched before the capture began, so {count:it belongs/they belong} to none of its steps."
  zh: "{count:,} 个算子在采集开始前就已下发，因此不属于任何一个 step。"
times_as_numbers:
  en: The workbook holds its timestamps as numbers, so they are good to a microsecond at best. Durations are exact.
  zh: 工作簿以数值保存时间戳，其精度最多到微秒；耗时不受影响。
