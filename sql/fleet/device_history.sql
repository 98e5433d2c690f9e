-- What all runs say of each device of each host. Ranks whose dumps name no host or no device are left out.
-- Scope: lake
-- Grain: host, device
-- Needs: _placements
WITH signs AS (SELECT {'host': host, 'device': device} AS subject, * FROM _rank_evidence WHERE device IS NOT NULL),

devices AS (
  SELECT host, device, bool_and(is_host_guessed IS true) AS is_host_guessed FROM _placements WHERE device IS NOT NULL GROUP BY ALL
)

SELECT
  host::VARCHAR AS host,  -- As in `rank_hosts`, with its id where machines share a name.
  device,
  is_host_guessed::BOOLEAN AS is_host_guessed,  -- Only the names of the dumps' folders give the host.
  coalesce(runs, 0)::BIGINT AS runs,  -- Runs in which it could be judged.
  coalesce(runs_at_fault, 0)::BIGINT AS runs_at_fault,  -- Those that named its rank at fault.
  coalesce(is_suspect, false)::BOOLEAN AS is_suspect,  -- Its latest runs together speak against it beyond chance, and the fault does not follow a rank.
  cause::VARCHAR AS cause,  -- compute, host or link, as in `slow_ranks`; NULL unless it is suspect, as are the next four.
  excess::DOUBLE AS excess,  -- For compute, the share by which its kernels take longer, in its median run since then.
  began_run, suspect_runs, named_runs, last_sound_run, last_fault_run, last_run
FROM devices
LEFT JOIN suspicions('signs') ON subject.host = host AND subject.device = device
ORDER BY is_suspect DESC, excess DESC NULLS LAST, host, device
