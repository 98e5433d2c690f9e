-- The phases of each reinforcement learning experiment in order, over all its roles.
-- Scope: query
-- Grain: experiment, position
--
-- A round is one step of the trainer, and begins whenever the rollout does, or else the first phase that was captured.
-- Replicas of the rollout run side by side. Times are on the hosts' own clocks, which are taken to agree.
WITH spans AS (
  SELECT
    *, row_number() OVER (PARTITION BY experiment, phase, role, rank ORDER BY start_ns) AS turn,
    -- A batch of training may lie inside an update that another folder holds.
    phase = 'train_batch' AND max(end_ns) FILTER (phase <> 'train_batch') OVER (PARTITION BY experiment ORDER BY start_ns) > start_ns AS is_nested
  FROM phase_ranks
),

-- A replica's ranks finish together. Under one role, each rank generates for itself.
finishes AS (
  SELECT
    *, max(done_ns) OVER (PARTITION BY experiment, phase, turn, role, if(starts_with(role, 'agent_loop'), NULL, rank)) AS finish_ns
  FROM spans
  WHERE is_nested IS NOT true
),

phases AS (
  SELECT
    experiment, phase, min(start_ns) AS start_ns, max(end_ns) AS end_ns, list(DISTINCT run ORDER BY run) AS runs, count(*) AS rank_count,
    bool_or(source = 'collection') AS is_rough, count(is_slow) > 0 AS is_compared,
    arg_max({'run': run, 'rank': rank, 'ns': excess_ns, 'cause': cause}, excess_ns) FILTER (is_slow) AS slow,
    phase = 'rollout' AND count(finish_ns) = count(*) AND (count(DISTINCT role) > 1 OR count(DISTINCT finish_ns) > 1) AS has_tail,
    max(finish_ns) - min(finish_ns) AS tail_ns, max(finish_ns) - sum(finish_ns) // count(*) AS tail_idle_ns,
    arg_max({'run': run, 'rank': if(starts_with(role, 'agent_loop'), NULL, rank)}, finish_ns) AS last
  FROM finishes
  GROUP BY experiment, phase, turn
),

rounds AS (
  SELECT *, count_if(phase = opening) OVER in_order + if(first(phase) OVER in_order = opening, 0, 1) AS round
  FROM (SELECT *, arg_min(phase, (phase <> 'rollout', start_ns)) OVER (PARTITION BY experiment) AS opening FROM phases)
  WINDOW in_order AS (PARTITION BY experiment ORDER BY start_ns, phase)
)

SELECT
  experiment::VARCHAR AS experiment,  -- As in `phase_ranks`.
  row_number() OVER (PARTITION BY experiment ORDER BY start_ns, phase)::BIGINT AS position,  -- From 1, by start.
  round::BIGINT AS round,  -- From 1, among the steps of the trainer that were captured.
  phase::VARCHAR AS phase,  -- As in `phase_spans`.
  start_ns::BIGINT AS start_ns,  -- When its first rank began.
  (end_ns - start_ns)::BIGINT AS duration_ns,  -- Until its last rank ended.
  ((end_ns - start_ns) / nullif(max(end_ns) OVER whole - min(start_ns) OVER whole, 0))::DOUBLE AS share,  -- Of its round. Phases that overlap add up to more than 1.
  (start_ns - max(end_ns) OVER (whole ORDER BY start_ns, phase ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))::BIGINT AS gap_ns,  -- Since the round's earlier phases ended; negative where it overlaps them.
  is_rough::BOOLEAN AS is_rough,  -- Its times are those of collection, since the dump has no range and no kernels.
  runs::VARCHAR[] AS runs,  -- The runs that hold it.
  rank_count::BIGINT AS rank_count,  -- Ranks captured in it.
  is_compared::BOOLEAN AS is_compared,  -- Some rank had a peer to be compared with.
  slow.run::VARCHAR AS slow_run,  -- The run of its slowest rank; NULL where none stands out.
  slow.rank::BIGINT AS slow_rank,  -- That rank.
  slow.ns::BIGINT AS excess_ns,  -- As in `phase_ranks`.
  slow.cause::VARCHAR AS cause,  -- As in `phase_ranks`.
  if(has_tail, tail_ns, NULL)::BIGINT AS tail_ns,  -- Of a rollout: from when its first replica finished until the last did.
  if(has_tail, tail_idle_ns, NULL)::BIGINT AS tail_idle_ns,  -- How long the mean device waited for that.
  if(has_tail, last.run, NULL)::VARCHAR AS last_run,  -- The replica that finished last.
  if(has_tail, last.rank, NULL)::BIGINT AS last_rank  -- The rank that did, where ranks generate under one role.
FROM rounds
WINDOW whole AS (PARTITION BY experiment, round)
ORDER BY experiment, position
