doc: The time that the critical path spends in each part of each item.
function: tracelake.diagnosis.critical_path:trace_path
given: tracelake.diagnosis.graph:read_graph
reads: [_graph_ranks, _items, _nodes, _edges, _meetings]
needs: [_items]
columns:
  item: {type: BIGINT}
  part: {type: VARCHAR, doc: "lag, gap, absent or work."}
  path_ns: {type: BIGINT}
  nodes: {type: "BIGINT[]", doc: "The nodes with time in it, numbered over all ranks."}
