-- Idle time between the kernels of a graph, which the host has no part in.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, 'graph'::VARCHAR AS subject, budget, total_ns, saved_ns, getvariable('advice_idle_share')::DOUBLE AS least_share,
  'advice_graph_gaps' AS message_key, 'fix_graph_gaps'::VARCHAR AS action_key
FROM _host_topics
WHERE topic = 'in_graph'
