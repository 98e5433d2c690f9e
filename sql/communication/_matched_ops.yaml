doc: Which operators of different ranks are one call, and how far each rank's clock is off.
function: tracelake.diagnosis.matching:match_operators
reads: [_op_lanes, ranks]
needs: [_op_lanes]
grain: [rank, op_id]
columns:
  rank:
  op_id: {type: BIGINT}
  group_id:
  collective_id:
  member_count: {type: BIGINT}
  peer: {type: BIGINT, doc: The other end of a send or receive.}
  lacks_members: {type: BOOLEAN, doc: A member of the call was not captured.}
  is_refused: {type: BOOLEAN, doc: "No way to line its lane up fits the times, so it stands alone."}
  clock_rank: {type: BIGINT, doc: The lowest rank that this rank's clock can be compared with.}
  offset_ns: {type: BIGINT, doc: This rank's clock minus that rank's.}
