-- What `tracelake fleet` tells, worst first.

-- name: fleet_counts
SELECT
  (SELECT count(*) FROM run_summaries) AS runs,
  (SELECT count(*) FROM host_history) AS hosts,
  (SELECT count(*) FROM device_history) AS devices,
  (SELECT count(*) FROM device_history WHERE runs > 1) AS judged,
  (SELECT count(*) FROM run_trends WHERE earlier_runs > 0) AS compared,
  (SELECT count(*) FROM regressions) AS slower,
  (SELECT count(DISTINCT run) FROM _rank_signs WHERE run NOT IN (SELECT run FROM _placements)) AS unplaced,
  (SELECT count(*) FROM run_summaries WHERE recorded IS NULL) AS outdated
-- name: fleet_suspects
-- A host stands for its devices where several share its cause.
WITH devices AS (SELECT *, count(*) OVER (PARTITION BY host, cause) AS alike FROM device_history WHERE is_suspect),
hosts AS (FROM host_history WHERE is_suspect)
FROM (
  SELECT 'host' AS topic, * FROM hosts
  UNION ALL BY NAME
  SELECT 'device' AS topic, * FROM devices ANTI JOIN hosts ON devices.host = hosts.host AND devices.cause = hosts.cause AND alike > 1
  UNION ALL BY NAME
  SELECT 'link' AS topic, * FROM link_history WHERE is_suspect
)
ORDER BY named_runs = 0, excess DESC NULLS LAST, named_runs DESC, host, device NULLS FIRST, topic, peer_host, peer_device
-- name: fleet_regressions
-- One that a suspect device was at fault in throughout is told as that device.
WITH of_suspects AS (
  SELECT run FROM _placements JOIN device_history USING (host, device) WHERE is_suspect AND cause IN failed
)
SELECT began.*, runs, culprit.host, culprit.device
FROM regressions AS began
JOIN (
  SELECT began_run AS run, count(*) AS runs FROM regressions GROUP BY began_run HAVING bool_or(regressions.run NOT IN (FROM of_suspects))
) USING (run)
LEFT JOIN (
  FROM _placements WHERE len(failed) > 0 QUALIFY count(*) OVER (PARTITION BY run) = 1
) AS culprit ON culprit.run = began.run AND verdict = 'slow_rank'
ORDER BY ended_run IS NOT NULL, change DESC, began.run
-- name: fleet_switches
-- A job that went over to another workload for good, with a longer step. A regression may be what changed it.
WITH runs AS (
  SELECT *, max(place) OVER (PARTITION BY job, series) AS last_place FROM run_trends JOIN _run_series USING (run)
)
SELECT run, step_ns, before.run AS before_run, before.step_ns AS before_ns
FROM (
  SELECT run, step_ns, earlier_runs, place, lag({run: run, step_ns: step_ns, is_over: earlier_runs > 0 AND place = last_place}) OVER (PARTITION BY job ORDER BY place) AS before
  FROM runs
)
JOIN (SELECT run, regression_share FROM run_summaries) USING (run)
WHERE earlier_runs = 0 AND before.is_over AND step_ns > (1 + regression_share) * before.step_ns
ORDER BY place DESC
-- name: fleet_unusual
-- What a regression or a suspect already stands for is left out, unless it came with other software.
WITH places AS (
  SELECT run, any_value(host) AS host, if(count(*) = 1, any_value(device), NULL) AS device, bool_and(is_suspect) AS is_suspect
  FROM _placements LEFT JOIN device_history USING (host, device)
  GROUP BY run
  HAVING count(DISTINCT host) = 1
)
SELECT
  op_type, software, earlier_software, host, device, median(excess) AS excess, bool_and(is_fixed_work) AS is_fixed_work,
  max(usual_runs) AS usual_runs, count(*) AS runs, arg_min(slow.run, place) AS run, arg_max(slow.run, place) AS last_run
FROM slower_than_usual AS slow
JOIN _run_series USING (run)
LEFT JOIN places ON places.run = slow.run AND op_type IS NULL AND earlier_software IS NULL
WHERE is_suspect IS NOT true
  AND (earlier_software IS NOT NULL OR NOT EXISTS (FROM regressions AS told WHERE told.run = slow.run AND told.op_type = slow.op_type))
GROUP BY op_type, software, earlier_software, host, device
ORDER BY sum(lost_share) DESC, op_type, run
-- name: fleet_causes
-- Of a pair of runs. A cause under a tenth of the largest is not worth a mention.
SELECT cause, change_ns, base_ns, new_ns FROM compare_causes WHERE change_ns > 0 AND is_real IS NOT false
QUALIFY change_ns >= 0.1 * max(change_ns) OVER () ORDER BY position LIMIT 3
