doc: How much sooner the execution graph ends with each piece of advice followed, once the ranks at fault are mended.
function: tracelake.diagnosis.gains:replay_advice
given: tracelake.diagnosis.graph:read_graph
reads: [_graph_ranks, _items, _nodes, _edges, _meetings, _even_items, _advised_changes]
needs: [_advised_changes]
columns:
  advice: {type: BIGINT}
  gain_ns: {type: BIGINT}
