doc: The length of the job's replay, unchanged and with each suspect made normal.
function: tracelake.diagnosis.scenarios:replay_suspects
reads: [_timeline, _matched_ops, collective_members, communication_ops, _peer_steps, rank_steps, stage_loads, _link_steps,
  ranks, missing_ranks]
needs: [_timeline, rank_steps]
columns:
  suspect: {type: VARCHAR}
  subject: {type: VARCHAR}
  lost_ns: {type: BIGINT}
  excess_ns: {type: BIGINT}
  captured_ns: {type: BIGINT}
  replayed_ns: {type: BIGINT}
  error: {type: DOUBLE}
  matched_share: {type: DOUBLE}
