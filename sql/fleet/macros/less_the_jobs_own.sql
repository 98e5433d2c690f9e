-- The table `signs`, with the `evidence` of a slow rank cut down by how often that `rank` is slow on other hosts, in its
-- `series` or in all runs, since it first was. What happens one time in n anywhere is evidence of at most ln(n) against this `host`.
CREATE MACRO less_the_jobs_own(signs) AS TABLE
  WITH on_hosts AS (
    SELECT
      cause, rank, host, series, count(*) AS runs, count(*) FILTER (evidence >= getvariable('_sound_run_evidence')) AS slow_runs
    FROM (FROM query_table(signs) QUALIFY place >= min(place) FILTER (evidence >= getvariable('_sound_run_evidence')) OVER (PARTITION BY cause, rank))
    GROUP BY GROUPING SETS ((cause, rank, host, series), (cause, rank, host))
  ),
  elsewhere AS (
    SELECT
      cause, rank, host, series, (sum(slow_runs) OVER alike - slow_runs) / (sum(runs) OVER alike - runs) AS job_share,
      count(*) FILTER (slow_runs > 0) OVER alike - 1 AS other_hosts
    FROM on_hosts
    WINDOW alike AS (PARTITION BY cause, rank, series)
    QUALIFY slow_runs > 0 AND (other_hosts > 1 OR (other_hosts = 1 AND job_share >= getvariable('_following_share')))
  )
  SELECT
    own.* REPLACE (least(evidence, -ln(greatest(in_series.job_share, in_all.job_share))) AS evidence),
    own.evidence >= getvariable('_sound_run_evidence') AND greatest(in_series.job_share, in_all.job_share, 0) > 0.5 AS is_the_jobs
  FROM query_table(signs) AS own
  LEFT JOIN elsewhere AS in_series USING (cause, rank, host, series)
  LEFT JOIN (FROM elsewhere WHERE series IS NULL) AS in_all USING (cause, rank, host)
