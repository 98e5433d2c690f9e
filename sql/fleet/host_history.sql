-- What all runs say of each host as a whole. `device_history` has its single devices.
-- Scope: query
-- Grain: host
-- Needs: _placements
--
-- A run speaks against a host if it does against most of its ranks, and at least two. Its processors serve them all, so
-- for the cause `host` one is enough, whichever it is.
WITH signs AS (
  SELECT
    host AS subject, run, place, cause, median(log_excess) AS log_excess,
    if(cause = 'host', max(evidence), quantile_disc(evidence, 0.5)) AS evidence,
    if(cause = 'host', bool_or(is_at_fault), quantile_disc(is_at_fault, 0.5)) AS is_at_fault
  FROM _rank_evidence
  GROUP BY host, run, place, cause
  HAVING count(*) > 1 OR cause = 'host' OR count(device) = 0
),

hosts AS (SELECT host, bool_and(is_host_guessed IS true) AS is_host_guessed FROM _placements GROUP BY host)

SELECT
  host::VARCHAR AS host,  -- As in `rank_hosts`, with its id where machines share a name.
  is_host_guessed::BOOLEAN AS is_host_guessed,  -- Only the names of the dumps' folders give the host.
  coalesce(runs, 0)::BIGINT AS runs,  -- Runs in which it could be judged.
  coalesce(runs_at_fault, 0)::BIGINT AS runs_at_fault,  -- Those that named most of its ranks at fault, or any for its host work.
  coalesce(is_suspect, false)::BOOLEAN AS is_suspect,  -- Its latest runs together speak against it beyond chance, and the fault does not follow a rank.
  cause::VARCHAR AS cause,  -- compute, host or link, as in `slow_ranks`; NULL unless it is suspect, as are the next four.
  excess::DOUBLE AS excess,  -- For compute, the share by which its kernels take longer, in its median run since then.
  began_run, suspect_runs, named_runs, last_sound_run, last_fault_run, last_run
FROM hosts
LEFT JOIN suspicions('signs') ON subject = host
ORDER BY is_suspect DESC, excess DESC NULLS LAST, host
