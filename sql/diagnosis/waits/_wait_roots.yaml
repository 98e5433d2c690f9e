doc: For each row of `_member_waits`, the member that came last, and the rank that was late without having waited.
function: tracelake.diagnosis.waits:follow_waits
reads: [_member_waits]
needs: [_member_waits]
columns:
  position: {type: BIGINT}
  waited_for: {type: BIGINT}
  root_rank: {type: BIGINT}
  hops: {type: BIGINT}
