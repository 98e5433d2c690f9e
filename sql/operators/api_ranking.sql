-- Calls into CANN by their host time within steps, over all ranks. Calls nest, so do not add the rows up.
-- Grain: name
-- Needs: _step_parts
WITH per_rank AS (
  SELECT name, rank, sum(calls) AS calls, sum(total_ns) AS total_ns FROM _step_parts WHERE part = 'api' GROUP BY ALL
)

SELECT
  row_number() OVER (ORDER BY sum(total_ns) DESC, name)::BIGINT AS position,  -- 1 is the costliest.
  name::VARCHAR AS name,  -- Such as aclrtSynchronizeStream.
  sum(calls) AS calls,
  sum(total_ns) AS total_ns,
  sum(total_ns) / sum(calls) AS mean_ns,
  count(*)::BIGINT AS rank_count,  -- Ranks that called it.
  min(total_ns)::BIGINT AS least_rank_ns,  -- The smallest of those ranks' totals.
  max(total_ns)::BIGINT AS most_rank_ns,  -- The largest.
  arg_max(rank, (total_ns, -rank))::BIGINT AS slowest_rank  -- The rank with the largest.
FROM per_rank
GROUP BY name
ORDER BY position
