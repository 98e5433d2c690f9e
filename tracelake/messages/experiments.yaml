experiment_title:
  en: "{name}: reinforcement learning, {rounds:,} {rounds:step/steps} in {runs:,} {runs:run/runs}"
  zh: "{name}：强化学习，{rounds:,} 个训练步，{runs:,} 次运行"
experiment_phases: {en: Phases, zh: 各阶段}
experiment_phase: {en: phase, zh: 阶段}
experiment_start: {en: begins, zh: 开始}
experiment_length: {en: lasts, zh: 时长}
experiment_share: {en: share, zh: 占比}
experiment_gap: {en: gap before, zh: 之前的间隔}
experiment_ranks: {en: ranks, zh: rank 数}
experiment_slow: {en: slow rank, zh: 慢 rank}
experiment_none: {en: none, zh: 无}
value_work: {en: more work, zh: 工作量更大}
value_rollout: {en: rollout, zh: rollout}
value_reward: {en: reward, zh: 奖励}
value_actor_log_prob: {en: actor's log probabilities, zh: actor 对数概率}
value_reference_log_prob: {en: reference's log probabilities, zh: 参考模型对数概率}
value_critic_values: {en: critic's values, zh: critic 价值}
value_critic_update: {en: critic's update, zh: critic 更新}
value_actor_update: {en: actor's update, zh: actor 更新}
value_train_batch: {en: training batch, zh: 训练批次}
value_weight_update: {en: weight transfer, zh: 权重同步}
value_between: {en: between phases, zh: 阶段之间}
experiment_longest:
  en: "The longest phase is the {label}: {duration_ns:duration}, or {share:percent} of its step."
  zh: 最长的阶段是{label}：{duration_ns:duration}，占该训练步的 {share:percent}。
experiment_gaps:
  en: >-
    {all_ns:duration} lie between phases, {gap_ns:duration} of it before the {label}. That holds weight transfer, offloading and the driver, and
    the profiler's own work where it is started for each phase.
  zh: 阶段之间共有 {all_ns:duration}，其中{label}之前 {gap_ns:duration}。这包括权重同步、卸载和 driver 的时间；若每个阶段单独启动 profiler，还包括 profiler 自身的开销。
experiment_tail:
  en: "The rollout has a tail of {tail_ns:duration}: {last} finishes last, and the mean device waits {tail_idle_ns:duration} for it."
  zh: rollout 的长尾为 {tail_ns:duration}：{last} 最后结束，平均每个设备为此等待 {tail_idle_ns:duration}。
experiment_slow_compute:
  en: In the {label}, rank {slow_rank} of {slow_run} has a slow device, and takes {excess_ns:duration} more than its peers.
  zh: 在{label}中，{slow_run} 的 rank {slow_rank} 设备较慢，比同组多用 {excess_ns:duration}。
experiment_slow_work:
  en: In the {label}, rank {slow_rank} of {slow_run} computes {excess_ns:duration} more than its peers. It may have longer sequences.
  zh: 在{label}中，{slow_run} 的 rank {slow_rank} 比同组多计算 {excess_ns:duration}，可能是它的序列更长。
experiment_slow_host:
  en: In the {label}, the device of rank {slow_rank} of {slow_run} idles, and its peers wait {excess_ns:duration} for it.
  zh: 在{label}中，{slow_run} 的 rank {slow_rank} 设备空闲，同组为此等待 {excess_ns:duration}。
experiment_rough:
  en: Some phases have no marked range and no kernels, so their times are those of collection, which include the profiler's start and stop.
  zh: 部分阶段没有打点区间也没有算子，其时间取自采集的起止，包含 profiler 的启动和停止。
experiment_changes: {en: Each phase in a mean step, zh: 平均每个训练步中的各阶段}
experiment_caveats: {en: Mind, zh: 注意}
experiment_lengths_vary:
  en: Responses differ in length from step to step, so a small change may be the data's. To see what changed in a phase, compare its two runs.
  zh: 各训练步的回复长度不同，较小的变化可能来自数据。要看某个阶段内部的变化，请对比该阶段的两次运行。
experiment_unlike:
  en: Some phases are timed by collection on one side only, so they seem longer there.
  zh: 部分阶段只有一侧按采集起止计时，因此在那一侧显得更长。
experiment_label: {en: Reinforcement learning, zh: 强化学习}
section_phases: {en: Phases, zh: 各阶段}
section_phases_note: {en: All roles of the experiment., zh: 该实验的全部角色。}
figure_phase_chart: {en: Ranks against time, zh: 各 rank 的阶段时间线}
figure_phase_chart_note: {en: "Gaps hold weight transfer, offloading and the driver.", zh: 空隙包括权重同步、卸载和 driver 的时间。}
figure_phase_list: {en: Phases in order, zh: 按顺序排列的各阶段}
figure_phase_list_note: {en: Each role is a run with a report of its own., zh: 每个角色都是一次运行，各有自己的报告。}
column_phase_gap_ns: {en: Gap before, zh: 之前的间隔}
column_tail_ns: {en: Tail, zh: 长尾}
column_phase_slow_rank: {en: Slow rank, zh: 慢 rank}
column_phase_chart_axis: {en: Time, zh: 时间}
