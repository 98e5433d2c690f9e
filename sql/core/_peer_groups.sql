-- The ranks that do the same work, and so can be compared.
-- Grain: rank
-- Needs: step_times
--
-- Peers are the ranks of one stage. Where a job has sends but its stages are not known, they are the ranks that run
-- the same types of operator.
WITH signatures AS (
  SELECT rank, mode(signature) AS signature
  FROM (SELECT rank, step, bit_xor(DISTINCT hash(op_type)) AS signature FROM operator_steps GROUP BY ALL)
  GROUP BY rank
)

SELECT
  rank,
  stage,
  (dense_rank() OVER (
    ORDER BY stage, if(stage IS NULL AND EXISTS (FROM _op_lanes WHERE is_p2p), signature, 0)
  ) - 1)::BIGINT AS peer_group
FROM layout
SEMI JOIN (FROM step_times WHERE step_ns > 0) USING (rank)
LEFT JOIN signatures USING (rank)
