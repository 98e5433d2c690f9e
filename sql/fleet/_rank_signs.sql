-- What the run shows of each rank's device, host and links, to add up over runs.
-- Needs: step_times
--
-- A guessed name such as `worker0` or `dp0_pp0_tp1_rank1` is what the job calls a rank, and every machine may be `localhost`.
WITH speeds AS (
  SELECT rank, coalesce(any_value(pooled_excess), avg(ln(job_ratio))) AS excess
  FROM _device_speeds
  WHERE rank NOT IN (SELECT rank FROM fault_tests WHERE excuse = 'more_work')
  GROUP BY rank
  HAVING isfinite(excess)
),

tests AS (
  SELECT rank, list(DISTINCT cause) AS tested, list(DISTINCT cause) FILTER (is_at_fault) AS failed FROM fault_tests GROUP BY rank
),

links AS (
  SELECT src_rank AS rank, list(dst_rank ORDER BY dst_rank) AS peers, list(dst_rank ORDER BY dst_rank) FILTER (is_slow) AS slow_peers
  FROM (SELECT src_rank, dst_rank, bool_or(suspect IS NOT NULL) AS is_slow FROM _link_steps WHERE dst_rank <> src_rank GROUP BY ALL)
  GROUP BY src_rank
)

SELECT
  rank,
  if(
    regexp_matches(believed.host, '(?i)^localhost\b')
    OR (is_host_guessed AND regexp_matches(believed.host, '(?i)^(rank|worker|prof\w*|trace)[-_]?\d*$|(^|[-_.])(rank[-_]?|[tpd]p)\d+($|[-_.])')),
    NULL, believed.host
  )::VARCHAR AS host,
  host_id,
  is_host_guessed,
  believed.device,
  -- Against the others alone, or of two ranks each would show half of their difference.
  (excess - median(excess) OVER (ORDER BY rank ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW))::DOUBLE AS log_excess,
  list_sort(coalesce(tested, []))::VARCHAR[] AS tested,  -- The causes for which it was tested.
  list_sort(coalesce(failed, []))::VARCHAR[] AS failed,  -- Those for which it was at fault.
  peers::BIGINT[] AS peers,  -- The ranks to which its link could be judged.
  slow_peers::BIGINT[] AS slow_peers
FROM ranks
JOIN rank_hosts AS believed USING (rank)
LEFT JOIN speeds USING (rank)
LEFT JOIN tests USING (rank)
LEFT JOIN links USING (rank)
ORDER BY rank
