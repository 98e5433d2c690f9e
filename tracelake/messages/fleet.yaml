fleet_title:
  en: "{runs:,} {runs:run/runs}, on {devices:,} known {devices:device/devices} of {hosts:,} {hosts:host/hosts}"
  zh: "{runs:,} 次运行，涉及 {hosts:,} 台主机上的 {devices:,} 个已知设备"
fleet_suspects: {en: Suspect machines, zh: 可疑的机器}
fleet_regressions: {en: Regressions, zh: 性能劣化}
fleet_unusual: {en: Slower than usual, zh: 比平常慢}
fleet_recurring: {en: "The job's, not a machine's", zh: 属于作业而非机器的问题}
fleet_left_out: {en: Left out, zh: 未计入}
fleet_history: {en: Against other runs, zh: 与其他运行相比}
fleet_no_suspect:
  en: "None, of {judged:,} {judged:device/devices} that could be judged in two runs or more."
  zh: "在至少两次运行中可判断的 {judged:,} 个设备均不可疑。"
fleet_none_judged: {en: Cannot tell. No device could be judged in two runs., zh: 无法判断：没有设备在两次运行中都可判断。}
fleet_only_of_suspects: {en: None but those that a suspect was at fault in., zh: 除可疑设备造成的以外，没有劣化。}
fleet_no_regression:
  en: "None, in {compared:,} {compared:run/runs} with an earlier one of the same workload."
  zh: "{compared:,} 次运行有同一负载的更早运行可比，均未劣化。"
fleet_none_compared: {en: Cannot tell. No two runs have the same workload., zh: 无法判断：没有两次运行属于同一负载。}
fleet_switch:
  en: "{run} is not held against {before_run}, as its workload, size or chip differs. Its step takes {step_ns:duration} against {before_ns:duration}: see `tracelake compare {before_run} {run}`."
  zh: "{run} 的负载、规模或芯片与 {before_run} 不同，因此未作比较。其迭代耗时为 {step_ns:duration}，此前为 {before_ns:duration}，见 `tracelake compare {before_run} {run}`。"
fleet_unplaced:
  en: "{count:,} {count:run names/runs name} no host, and so {count:counts/count} for no machine. `tracelake run --hosts FILE` says where ranks ran."
  zh: "{count:,} 次运行未记录主机，因此不计入任何机器。可用 `tracelake run --hosts FILE` 指明各 rank 所在的主机。"
fleet_outdated:
  en: "{count:,} {count:run is/runs are} from an earlier release, and {count:counts/count} in full only after `tracelake rebuild`."
  zh: "{count:,} 次运行来自较早的版本，执行 `tracelake rebuild` 后才会完整计入。"

fleet_device: {en: "{host} device {device}:", zh: "{host} 的设备 {device}："}
fleet_host: {en: "{host}, the whole host:", zh: "{host} 整机："}
fleet_link:
  en: "Between {host} device {device} and {peer_host} device {peer_device}:"
  zh: "{host} 的设备 {device} 与 {peer_host} 的设备 {peer_device} 之间："
fleet_cause_compute: {en: slow kernels, zh: 算子变慢}
fleet_cause_host: {en: slow host work, zh: Host 侧变慢}
fleet_cause_link: {en: slow transfers, zh: 传输变慢}
fleet_slow: {en: "{what}", zh: "{what}，"}
fleet_slow_by: {en: "kernels take {excess:percent} longer", zh: "算子耗时多 {excess:percent}，"}
fleet_since:
  en: "since {began_run}, over the last {suspect_runs:,} of its {runs:,} runs."
  zh: "始于 {began_run}，即其 {runs:,} 次运行中的最近 {suspect_runs:,} 次。"
fleet_throughout: {en: "over all its {runs:,} runs.", zh: "贯穿其全部 {runs:,} 次运行。"}
fleet_named:
  en: "It was at fault in {named_runs:,}, last in {last_fault_run}."
  zh: "其中 {named_runs:,} 次被判定有问题，最近一次是 {last_fault_run}。"
fleet_never_named: {en: No single run names it., zh: 单看任何一次运行都无法发现。}
fleet_last_sound: {en: "It was last sound in {last_sound_run}.", zh: "最近一次正常是在 {last_sound_run}。"}
fleet_guessed_host: {en: "(Host name from the dumps' folders.)", zh: （主机名取自 dump 的目录名。）}
fleet_rank_on_suspect: {en: "Rank {rank} ran on a suspect device.", zh: "rank {rank} 所在的设备可疑。"}

fleet_regression:
  en: "{run} is {change:percent} slower than its baseline {baseline_run}: a step of {baseline_ns:duration} became {step_ns:duration}."
  zh: "{run} 比基线 {baseline_run} 慢 {change:percent}：迭代耗时从 {baseline_ns:duration} 变为 {step_ns:duration}。"
fleet_regression_lasts: {en: "It began there, and no run has been fast since.", zh: 劣化始于该次运行，此后未再恢复。}
fleet_regression_ended: {en: "It was over by {ended_run}.", zh: "到 {ended_run} 时已恢复。"}
fleet_regression_rank: {en: "A rank is at fault: see `tracelake explain {run}`.", zh: "有 rank 存在问题，见 `tracelake explain {run}`。"}
fleet_causes: {en: "Causes: {causes:list}.", zh: "原因：{causes:list}。"}
fleet_grew_most: {en: "{op_type} grew most.", zh: "{op_type} 增长最多。"}
fleet_differences: {en: "What differs: {differences}.", zh: "差异：{differences}。"}
fleet_no_differences: {en: "No recorded version, setting or label differs.", zh: 记录的版本、设置和标签均无差异。}

fleet_kernels_unusual:
  en: "Kernels of most types take {excess:percent} longer than usual on this chip, by {usual_runs:,} other runs."
  zh: "与同一芯片上的另外 {usual_runs:,} 次运行相比，多数类型的算子耗时比平常多 {excess:percent}。"
fleet_check_device:
  en: "That points to a slow device: check its clock and temperature."
  zh: 这说明设备可能变慢，请检查其频率和温度。
fleet_kernels_since:
  en: "Kernels of most types take {excess:percent} longer under {software} than in {usual_runs:,} runs under {earlier_software}."
  zh: "在 {software} 下，多数类型的算子耗时比 {earlier_software} 下的 {usual_runs:,} 次运行多 {excess:percent}。"
fleet_operator_unusual:
  en: "{op_type} takes {excess:percent} longer than usual on this chip, by {usual_runs:,} other runs."
  zh: "与同一芯片上的另外 {usual_runs:,} 次运行相比，{op_type} 耗时比平常多 {excess:percent}。"
fleet_operator_since:
  en: "{op_type} is slower than usual: it takes {excess:percent} longer under {software} than in {usual_runs:,} runs under {earlier_software}."
  zh: "{op_type} 比平常慢：在 {software} 下，其耗时比 {earlier_software} 下的 {usual_runs:,} 次运行多 {excess:percent}。"
fleet_maybe_more_work:
  en: Larger inputs would look the same, as no recorded shape gives this work.
  zh: 记录的 shape 不足以确定其工作量，输入变大也会有同样的表现。
fleet_in_run: {en: "Seen in {run}.", zh: "见于 {run}。"}
fleet_in_runs: {en: "Seen in {runs:,} runs, from {run} to {last_run}.", zh: "见于 {runs:,} 次运行，从 {run} 到 {last_run}。"}
fleet_on_host: {en: "It ran on {host}.", zh: "它运行在 {host} 上。"}
fleet_on_device: {en: "It ran on {host} device {device}.", zh: "它运行在 {host} 的设备 {device} 上。"}
fleet_recurring_fault:
  en: "Rank {rank} has {what} wherever it runs: in {runs:,} runs on {hosts:,} hosts, from {first_run} to {last_run}."
  zh: "rank {rank} 无论在哪台机器上都出现{what}：共 {runs:,} 次运行、{hosts:,} 台主机，从 {first_run} 到 {last_run}。"

page_index_suspects: {en: Suspect devices, zh: 可疑设备}
section_fleet: {en: The fleet, zh: 集群整体}
figure_fleet_suspects: {en: Suspect machines, zh: 可疑的机器}
figure_fleet_suspects_note:
  en: Their latest runs together speak against them. A row without a device is a whole host, and one with a peer is a link.
  zh: 综合最近的多次运行判定为可疑。没有设备号的行指整机，带对端的行指链路。
figure_fleet_regressions: {en: Regressions, zh: 性能劣化}
figure_fleet_regressions_note:
  en: Each in the run where it began. The baseline step is the median of earlier runs, and the baseline the last run about that fast. tracelake fleet also gives the causes.
  zh: 每项劣化列在其开始的那次运行。基线迭代耗时是此前各次运行的中位数，基线是最近一次速度与之相当的运行。tracelake fleet 还会给出原因。
figure_fleet_unusual: {en: Slower than usual, zh: 比平常慢}
figure_fleet_unusual_note:
  en: Against the same kernels in other runs on that chip. A row without an operator is all kernels.
  zh: 与同一芯片上其他运行中的相同算子相比。没有算子的行指全部算子。
column_peer_end: {en: Peer, zh: 对端}
column_device: {en: Device, zh: 设备}
column_runs: {en: Runs, zh: 运行次数}
column_runs_at_fault: {en: Runs at fault, zh: 有问题的次数}
column_began_run: {en: Began in, zh: 始于}
column_last_sound_run: {en: Last sound in, zh: 最近一次正常}
column_baseline_run: {en: Baseline, zh: 基线}
column_baseline_ns: {en: Baseline step, zh: 基线迭代耗时}
column_ended_run: {en: Over by, zh: 恢复于}
column_differences: {en: What differs, zh: 差异}
column_software: {en: Software, zh: 软件版本}
column_earlier_software: {en: Faster under, zh: 此前更快的版本}
