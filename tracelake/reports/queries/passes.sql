-- What is said of a server's passes.

-- name: ordered_pass_kinds needs pass_kinds
FROM pass_kinds ORDER BY share DESC
-- name: layer_roles needs layer_costs
WITH chosen AS (
  FROM layer_costs WHERE phase IS NOT DISTINCT FROM $phase
)
SELECT role, sum(mean_ns) / (SELECT count(DISTINCT (rank, layer)) FROM chosen) AS mean_ns, sum(mean_ns) / (SELECT sum(mean_ns) FROM chosen) AS share
FROM chosen GROUP BY role HAVING share >= $notable ORDER BY share DESC
-- name: idle_workers needs passes
SELECT list(rank ORDER BY rank) AS ranks, avg(share) AS share
FROM (SELECT rank, count_if(phase = 'dummy') / count(*) AS share FROM passes WHERE NOT is_cut GROUP BY rank HAVING share > 0)
HAVING count(*) > 0
-- name: unasked_time needs passes
SELECT sum(between_ns) FILTER (phase IN ('prefill', 'dummy')) / sum(pass_ns + coalesce(between_ns, 0)) AS share FROM passes HAVING share >= 0.1
-- name: expert_waiting needs kernel_waits
-- One rank is late if it accounts for three times its share of the lateness, or in a small group for most of it.
WITH ranks AS (
  SELECT rank, sum(total_ns) AS total_ns, sum(wait_ns) AS wait_ns, sum(last_calls) / sum(calls) AS last_share, sum(late_ns) AS late_ns
  FROM kernel_waits WHERE is_expert_exchange(op_type) GROUP BY rank
)
SELECT
  avg(wait_ns) AS mean_wait_ns, sum(wait_ns) / sum(total_ns) AS share, count(last_share) = 0 AS is_alone,
  arg_max(rank, late_ns) AS late_rank, max(late_ns) AS most_late_ns,
  max(late_ns) >= least(0.75, 3 / count(*)) * sum(late_ns) AND max(late_ns) >= $notable * (SELECT captured_ns FROM run_health) AS is_one_late
FROM ranks HAVING share >= $notable
-- name: expert_balance needs expert_layers
SELECT arg_max(rank, load) AS rank, arg_max(layer, load) AS layer, max(load) AS most_load FROM expert_layers HAVING count(DISTINCT rank) > 1
