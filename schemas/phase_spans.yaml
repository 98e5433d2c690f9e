doc: When a rank of a reinforcement learning job was in each phase. A range inside another is left out.
columns:
  role: {type: VARCHAR, doc: The role's folder; NULL for a dump that lies in none.}
  phase:
    type: VARCHAR
    doc: rollout, reward, actor_log_prob, reference_log_prob, critic_values, critic_update, actor_update, train_batch or weight_update.
  start_ns: {required: true}
  end_ns: {required: true}
  source: {type: VARCHAR, doc: "What gives the times: a marked range, else the role's kernels, else its collection, with the profiler's own work."}
