-- The kernels, and the barriers on hosts, in which ranks meet; and with whom.
-- Grain: rank, name
-- Needs: _node_sums
--
-- Their behaviour gives them away: the n-th calls end together on all members while their starts differ. A kernel that
-- merely follows a collective starts together too. Groups are evenly spaced, so each rank is tested against those 1, 2,
-- 4 and 8 places before it. Where no collective ties two clocks, their distance is the one that the ends keep.
WITH sums AS MATERIALIZED (
  SELECT _node_sums.*, kind = 'barrier' OR coalesce(nature = 'meeting', false) AS is_named
  FROM _node_sums
  LEFT JOIN kernel_kinds ON op_type = name
  WHERE kind IN ('kernel', 'barrier') AND name IS NOT NULL
),

tested_names AS (
  SELECT name, bool_or(is_named) AS is_named
  FROM sums
  GROUP BY name
  HAVING count(DISTINCT rank) > 1
  QUALIFY bool_or(is_named) OR row_number() OVER (
    ORDER BY sum(work_ns) * (1 - min(min_ns) / nullif(max(max_ns), 0)) DESC, name
  ) <= getvariable('_tested_kernels')
),

tested_steps AS (
  SELECT rank, step, job_step FROM step_facts WHERE is_counted
  QUALIFY dense_rank() OVER (ORDER BY job_step) <= getvariable('_tested_steps')
),

calls AS MATERIALIZED (
  SELECT
    *, dense_rank() OVER (PARTITION BY name ORDER BY rank) AS place
  FROM (
    SELECT nodes.rank, name, job_step, end_ns - work_ns AS start_ns, end_ns, row_number() OVER (PARTITION BY item ORDER BY node) AS ordinal
    FROM (FROM _nodes WHERE kind IN ('kernel', 'barrier') AND name IN (SELECT name FROM tested_names)) AS nodes
    JOIN tested_steps ON tested_steps.rank = nodes.rank AND tested_steps.step IS NOT DISTINCT FROM nodes.step
    QUALIFY ordinal <= getvariable('_tested_calls')
  )
),

clocks AS (
  SELECT DISTINCT rank, clock_rank, offset_ns FROM _matched_ops
),

distances AS (
  SELECT
    later.name, later.rank, earlier.rank AS partner, later.place, stride,
    later.start_ns - earlier.start_ns AS start_ns, later.end_ns - earlier.end_ns AS end_ns,
    least(later.end_ns - later.start_ns, earlier.end_ns - earlier.start_ns) AS shorter_ns
  FROM (SELECT *, unnest([1, 2, 4, 8]) AS stride FROM calls) AS later
  JOIN calls AS earlier ON earlier.name = later.name AND earlier.place = later.place - stride AND earlier.ordinal = later.ordinal
    AND earlier.job_step IS NOT DISTINCT FROM later.job_step
),

offsets AS (
  SELECT
    name, pairs.rank, stride, usual_start_ns,
    own.clock_rank = other.clock_rank OR abs(usual_end_ns) <= getvariable('_same_instant_ns') AS is_clock_known,
    CASE WHEN own.clock_rank = other.clock_rank THEN own.offset_ns - other.offset_ns WHEN is_clock_known THEN 0 ELSE usual_end_ns END AS offset_ns
  FROM (
    SELECT name, rank, partner, stride, quantile_disc(end_ns, 0.5) AS usual_end_ns, quantile_disc(start_ns, 0.5) AS usual_start_ns
    FROM distances GROUP BY ALL
  ) AS pairs
  LEFT JOIN clocks AS own ON own.rank = pairs.rank
  LEFT JOIN clocks AS other ON other.rank = partner
),

pairs AS (
  SELECT
    name, rank, partner, place, stride, offset_ns, is_named, count(*) AS calls, avg(shorter_ns) AS shorter_ns,
    quantile_disc(abs(end_ns - offset_ns), 0.8) AS ends_apart_ns,
    avg(abs(end_ns - offset_ns)) AS mean_ends_apart_ns,
    avg(abs(start_ns - if(is_clock_known OR is_named, offset_ns, usual_start_ns))) AS starts_apart_ns
  FROM distances
  JOIN offsets USING (name, rank, stride)
  JOIN tested_names USING (name)
  GROUP BY ALL
),

proofs AS (
  SELECT
    *,
    calls >= getvariable('_least_meeting_calls') AND ends_apart_ns <= getvariable('_same_instant_ns') + shorter_ns / 10
      AND starts_apart_ns > getvariable('_meeting_contrast') * mean_ends_apart_ns + getvariable('_stream_latency_ns') AS is_proof
  FROM pairs
),

-- Once a kernel is known for a meeting, by name or from any pair, ranks that end it together are members.
ties AS (
  FROM (
    FROM proofs
    QUALIFY (is_named OR bool_or(is_proof) OVER (PARTITION BY name))
      AND ends_apart_ns <= greatest(if(is_named, getvariable('_same_instant_ns'), getvariable('_stream_latency_ns')), starts_apart_ns / 2)
  )
  QUALIFY stride = min(stride) OVER (PARTITION BY name)
),

-- A run of ties, each from where the last one ended, is one group.
chains AS (
  SELECT *, place // stride - row_number() OVER (PARTITION BY name, place % stride ORDER BY place) AS chain FROM ties
),

followers AS (
  SELECT name, rank, first(partner) OVER in_chain AS lead_rank, sum(offset_ns) OVER in_chain AS offset_ns
  FROM chains
  WINDOW in_chain AS (PARTITION BY name, place % stride, chain ORDER BY place)
),

members AS (
  FROM followers UNION SELECT name, lead_rank, lead_rank, 0 FROM followers
)

SELECT
  rank,
  name::VARCHAR AS name,
  coalesce(lead_rank, rank)::BIGINT AS lead_rank,  -- The lowest of its group; itself where no partner was found.
  coalesce(offset_ns, 0)::BIGINT AS offset_ns  -- Its clock minus that rank's.
FROM members
FULL JOIN (SELECT DISTINCT rank, name FROM sums WHERE is_named) USING (name, rank)
