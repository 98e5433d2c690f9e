-- Ranks that are slow on whichever machine they run, so that the fault is the job's.
-- Scope: query
-- Grain: rank, cause
-- Needs: _rank_evidence
SELECT
  rank,
  cause::VARCHAR AS cause,  -- compute, host or link, as in `slow_ranks`.
  count(*)::BIGINT AS runs,  -- Runs in which it was slow.
  count(DISTINCT host)::BIGINT AS hosts,  -- The hosts that it was on.
  arg_min(run, place)::VARCHAR AS first_run,  -- The first of those runs.
  arg_max(run, place)::VARCHAR AS last_run  -- The last.
FROM _rank_evidence
WHERE is_the_jobs
GROUP BY rank, cause
HAVING hosts > 1
ORDER BY runs DESC, rank, cause
