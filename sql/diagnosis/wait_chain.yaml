doc: >-
  Who waited for whom in each step, and where the delay began. A rank that came late because it had itself been waiting
  is followed back, call by call, to one that was late without waiting.
function: tracelake.diagnosis.waits:follow_waits
reads: [collective_members]
needs: [collective_members]
grain: [rank, step, waited_for, root_rank]
columns:
  rank:
  step:
  waited_for: {type: BIGINT, doc: The member that arrived last; NULL where that may be one that was not captured.}
  root_rank: {type: BIGINT, doc: The rank that was late without waiting; NULL where the chain leaves the capture.}
  hops: {type: BIGINT, doc: "Length of the chain for the longest of these waits; 1 if it waited for the root itself."}
  calls: {type: BIGINT, doc: Calls in which it waited.}
  wait_ns: {type: BIGINT, doc: "Time spent waiting, hidden under computing or not. Safe to sum for one rank."}
