explain_cost:
  en: Fixing that would save {lost_ns:duration} of this capture's {captured_ns:duration} ({share:percent}).
  zh: 修复后，本次采集的 {captured_ns:duration} 可缩短 {lost_ns:duration}（{share:percent}）。
explain_balanced:
  en: Spreading the work evenly over the stages would save {balanced_gain_ns:duration} of this capture.
  zh: 将工作量均分到各 stage 可将本次采集缩短 {balanced_gain_ns:duration}。
explain_network:
  en: "{count} {transport} {count:link moves/links move} {gb_per_s:.1f} GB/s, where {normal:.1f} would be usual."
  zh: "{count} 条 {transport} 链路的带宽为 {gb_per_s:.1f} GB/s，正常应为 {normal:.1f}。"
explain_uneven:
  en: "The most uneven operator is {name}: in a step, a rank spends up to {more_ns:duration} more in it than its peers."
  zh: 最不均衡的算子是 {name}：单个迭代中，某个 rank 的耗时比同类 rank 最多多出 {more_ns:duration}。
explain_also_data:
  en: Uneven work among peers costs {lost_ns:duration}.
  zh: 同类 rank 之间工作量不均造成 {lost_ns:duration} 的损失。
explain_also_network:
  en: The slow network costs {lost_ns:duration}.
  zh: 网络慢造成 {lost_ns:duration} 的损失。
explain_also_not_captured:
  en: Up to {lost_ns:duration} is a wait for ranks that were not captured.
  zh: 至多 {lost_ns:duration} 是在等待未采集的 rank。
explain_victims:
  en: "{ranks:Rank/Ranks} {ranks:ranges} waited for rank {root_rank}, up to {wait_ns:duration} each."
  zh: rank {ranks:ranges} 在等待 rank {root_rank}，每个至多 {wait_ns:duration}。
explain_second_hand:
  en: "{ranks:Rank/Ranks} {ranks:ranges} came late to others only because of that wait."
  zh: rank {ranks:ranges} 迟到只是因为这一等待。
explain_slowdown:
  en: The job takes {slowdown:.2f} times as long as it would with all work spread evenly.
  zh: 任务耗时是工作量完全均衡时的 {slowdown:.2f} 倍。
explain_withheld:
  en: >-
    No cost is estimated: the replay misses the capture by {error:percent}, and {matched_share:percent} of the
    communication could be matched.
  zh: 不给出损失估计：回放与采集结果相差 {error:percent}，可匹配的通信占 {matched_share:percent}。
explain_clocks:
  en: The hosts' clocks are up to {apart_ns:duration} apart, which has been allowed for.
  zh: 各主机时钟最多相差 {apart_ns:duration}，分析时已校正。
explain_cut:
  en: Step {steps:ranges} is cut short on some ranks.
  zh: 迭代 {steps:ranges} 在部分 rank 上不完整。
explain_slow_step:
  en: "Step {step} is slow: it took {step_ns:duration}, against {normal_ns:duration} for a normal step."
  zh: 迭代 {step} 较慢：耗时 {step_ns:duration}，正常迭代为 {normal_ns:duration}。
explain_normal_step:
  en: Step {step} took {step_ns:duration}, and is not slower than the other steps.
  zh: 迭代 {step} 耗时 {step_ns:duration}，不比其他迭代慢。
explain_step_length:
  en: Step {step} took {step_ns:duration} as captured. It cannot be compared with another whole step.
  zh: 迭代 {step} 采集到的耗时为 {step_ns:duration}，无法与其他完整迭代比较。
explain_step_compute: {en: The extra time went into kernels., zh: 多出的时间花在算子上。}
explain_step_host: {en: The extra time went into waiting for the host., zh: 多出的时间花在等待 host 上。}
explain_step_communication: {en: The extra time went into communication., zh: 多出的时间花在通信上。}
explain_step_rank:
  en: It began on rank {rank}.
  zh: 起因在 rank {rank}。
explain_rank_time:
  en: >-
    Of {step_ns:duration}, rank {rank} computed for {computing_ns:duration}, communicated or waited for
    {communication_ns:duration} more, and was idle for {idle_ns:duration}.
  zh: 在 {step_ns:duration} 中，rank {rank} 计算 {computing_ns:duration}，另有 {communication_ns:duration} 在通信或等待，空闲 {idle_ns:duration}。
explain_rank_innocent:
  en: Rank {rank} is not found at fault.
  zh: 未发现 rank {rank} 有故障。
explain_rank_summary_only:
  en: Rank {rank} left no kernels, so its operators and idle gaps are not known.
  zh: rank {rank} 没有算子记录，无法得知其算子和空闲间隙。
explain_waited:
  en: It waited {wait_ns:duration} for rank {waited_for}.
  zh: 它等待 rank {waited_for} 共 {wait_ns:duration}。
explain_waited_ordinarily:
  en: It waited {wait_ns:duration} for rank {waited_for} as any pipeline's stages do, which is nobody's fault.
  zh: 它等待 rank {waited_for} 共 {wait_ns:duration}，这是流水线固有的等待，并非任何 rank 的问题。
explain_waited_through:
  en: It waited {wait_ns:duration} for rank {waited_for}, in a chain of waits that began at rank {root_rank}.
  zh: 它等待 rank {waited_for} 共 {wait_ns:duration}，等待链始于 rank {root_rank}。
explain_waited_for_itself:
  en: Its own delay came back to it as a wait of {wait_ns:duration} for rank {waited_for}.
  zh: 它自身的延迟传回，使它等待 rank {waited_for} 共 {wait_ns:duration}。
explain_waited_unseen:
  en: It waited {wait_ns:duration} in calls whose other members were not all captured.
  zh: 它在成员未全部采集的通信中等待了 {wait_ns:duration}。
explain_operator:
  en: "{name} took {total_ns:duration}, against {usual_ns:duration} {against}."
  zh: "{name} 耗时 {total_ns:duration}，{against}为 {usual_ns:duration}。"
explain_communication:
  en: "{name}, with its waiting, took {total_ns:duration}, against {usual_ns:duration} {against}."
  zh: "{name}（含等待）耗时 {total_ns:duration}，{against}为 {usual_ns:duration}。"
explain_idle:
  en: The device idled {total_ns:duration} behind {name}, against {usual_ns:duration} {against}.
  zh: 设备因 {name} 空闲 {total_ns:duration}，{against}为 {usual_ns:duration}。
explain_api:
  en: The host spent {total_ns:duration} in {name}, against {usual_ns:duration} {against}.
  zh: host 在 {name} 中耗时 {total_ns:duration}，{against}为 {usual_ns:duration}。
explain_against_step: {en: in a normal step, zh: 正常迭代}
explain_against_peers: {en: on its peers, zh: "同类 rank "}
explain_no_call: {en: no recorded call, zh: 未记录的调用}
explain_stages: {en: "Its device idled {stages:list}.", zh: "其设备的空闲：{stages:list}。"}
explain_stage_device: {en: "{idle_ns:duration} with work launched", zh: "任务已下发时 {idle_ns:duration}"}
explain_stage_launching: {en: "{idle_ns:duration} during launches", zh: "下发过程中 {idle_ns:duration}"}
explain_stage_queued: {en: "{idle_ns:duration} with a task on the host's queue", zh: "任务在 host 队列中时 {idle_ns:duration}"}
explain_stage_operator: {en: "{idle_ns:duration} during the framework's operators", zh: "框架算子运行时 {idle_ns:duration}"}
explain_stage_python: {en: "{idle_ns:duration} in Python between operators", zh: "算子之间运行 Python 时 {idle_ns:duration}"}
explain_stage_unknown: {en: "{idle_ns:duration} with no host call recorded", zh: "没有 host 调用记录时 {idle_ns:duration}"}
explain_idle_call: {en: "{idle_ns:duration} of its idle time is under {host_call}.", zh: "其中 {idle_ns:duration} 的空闲发生在 {host_call} 期间。"}
explain_idle_line:
  en: "{idle_ns:duration} of its idle time is under {host_call}, at {source}."
  zh: "其中 {idle_ns:duration} 的空闲发生在 {host_call} 期间，位于 {source}。"
explain_longest_gap:
  en: Its longest idle time with one cause lasted {duration_ns:duration}, behind {name}.
  zh: 同一原因造成的最长空闲为 {duration_ns:duration}，起因是 {name}。
