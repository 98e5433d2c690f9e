-- Whether each host's excess in each activity is more than chance, and whether it shows on the device.
-- Needs: _host_loads
--
-- An excess must lie far outside its peers' spread, in its median step or in its worst. Pauses have tails that no spread shows, so
-- it must also not be what other hosts do now and then: from how often they pause as long follows the chance that some
-- rank does so in as many steps.
WITH loads AS MATERIALIZED (
  SELECT
    *,
    excess_ns - lag(excess_ns) OVER (PARTITION BY peer_group, peer_step, activity ORDER BY excess_ns) AS gap_ns,
    CASE
      -- A single step shows how common collections are only across the ranks.
      WHEN count(*) OVER own = 1 AND activity = 'garbage_collection' THEN excess_ns
      -- With one peer, a pause that both have in a step leaves no excess. It is a pause all the same.
      WHEN count(*) OVER (PARTITION BY peer_group, peer_step, activity) = 2 AND min(excess_ns) OVER own <= 0
        THEN normal_ns + excess_ns - min(normal_ns + excess_ns) OVER own
      ELSE excess_ns - greatest(min(excess_ns) OVER own, 0)
    END AS spike_ns
  FROM _host_loads
  WHERE is_counted
  WINDOW own AS (PARTITION BY rank, activity)
),

pooled AS (
  SELECT
    rank, peer_group, activity, count(*) AS step_count, quantile_disc(excess_ns, 0.5) AS pooled_ns, avg(normal_ns) AS pooled_normal_ns,
    avg(step_ns) AS pooled_step_ns,
    pooled_ns - lag(pooled_ns) OVER (PARTITION BY peer_group, activity ORDER BY pooled_ns) AS gap_ns
  FROM loads
  GROUP BY rank, peer_group, activity
),

spreads AS (
  SELECT peer_group, activity, count(*) AS members, spread_of(quantile_disc(gap_ns, 0.5), count(*)) AS rank_spread_ns FROM pooled GROUP BY ALL
),

step_spreads AS (
  SELECT peer_group, activity, spread_of(quantile_disc(gap_ns, 0.5), count(DISTINCT rank)) AS step_spread_ns FROM loads GROUP BY ALL
),

limits AS MATERIALIZED (
  SELECT
    rank, activity, step_count, pooled_ns, count(*) OVER (PARTITION BY activity) AS rank_count,
    greatest(
      getvariable('host_stall_share') * pooled_step_ns,
      pooled_normal_ns * CASE
        WHEN activity = 'idle' THEN getvariable('_least_idle_excess')
        WHEN members >= 4 OR step_count >= 3 THEN getvariable('_least_busy_excess')
        ELSE getvariable('_least_lone_busy_excess')
      END
    ) AS least_ns,
    -- Several slow hosts in a small group look like spread, so it is held to what sound ones can show.
    greatest(least_ns, getvariable('_host_scatter') * pooled_normal_ns) AS widest_ns,
    greatest(least_ns, beyond_chance(rank_count) * least(coalesce(rank_spread_ns, 0), widest_ns)) AS pooled_limit_ns,
    greatest(
      least_ns, getvariable('_least_lone_busy_excess') * pooled_normal_ns,
      getvariable('_single_step_factor') * beyond_chance(rank_count * step_count) * least(coalesce(step_spread_ns, 0), widest_ns)
    ) AS step_limit_ns
  FROM pooled
  JOIN spreads USING (peer_group, activity)
  JOIN step_spreads USING (peer_group, activity)
),

tests AS MATERIALIZED (
  SELECT
    rank, activity, step_count, rank_count, pooled_ns, pooled_ns > pooled_limit_ns AND step_count > 1 AS is_steady,
    -- A blip in a long capture names nobody, unless it is large.
    sum(excess_ns) FILTER (excess_ns > step_limit_ns) > getvariable('_least_fault_share') * sum(step_ns)
      OR bool_or(excess_ns > greatest(step_limit_ns, getvariable('_large_blip_share') * step_ns)) AS has_bad_steps,
    is_steady OR (step_count > 1 AND has_bad_steps IS NOT true AND max(excess_ns) > step_limit_ns) AS is_pooled,
    if(is_pooled, pooled_ns, max(excess_ns)) AS measured_ns,
    if(is_pooled, pooled_limit_ns, step_limit_ns) AS limit_ns,
    list(excess_ns) AS excesses, max(more_idle_ns / step_ns) AS more_idle_share
  FROM loads
  JOIN limits USING (rank, activity)
  WHERE is_tested
  GROUP BY rank, activity, step_count, rank_count, pooled_ns, pooled_limit_ns, step_limit_ns
),

-- At each level that a suspect reaches, the share of other hosts' steps that rise half as far.
levels AS (
  SELECT rank, activity, step_count, rank_count, level_ns, reached
  FROM (
    SELECT *, row_number() OVER (PARTITION BY rank, activity ORDER BY level_ns DESC) AS reached
    FROM (SELECT *, unnest(excesses) AS level_ns FROM tests WHERE measured_ns > limit_ns)
  )
  WHERE level_ns > limit_ns / 2
),

spikes AS (
  SELECT activity, spike_ns, count(*) OVER (PARTITION BY activity ORDER BY spike_ns DESC) AS as_high, count(*) OVER (PARTITION BY activity) AS cells
  FROM loads
),

own_spikes AS (
  SELECT rank, activity, list(spike_ns) AS own_spikes FROM loads SEMI JOIN levels USING (rank, activity) GROUP BY ALL
),

largest_spikes AS (
  SELECT activity, max({'ns': spike_ns, 'rank': rank}, 2) AS spikiest
  FROM (SELECT activity, rank, max(spike_ns) AS spike_ns FROM loads GROUP BY ALL)
  GROUP BY activity
),

chances AS (
  SELECT
    rank, activity,
    min(rank_count * exp(lgamma(step_count + 1) - lgamma(reached + 1) - lgamma(step_count - reached + 1)) * rate ** reached) AS chance
  FROM (
    SELECT
      levels.*,
      coalesce((as_high - len(list_filter(own_spikes, lambda spike: spike >= level_ns / 2))) / nullif(cells - step_count, 0), 0) AS rate
    FROM levels
    JOIN own_spikes USING (rank, activity)
    ASOF LEFT JOIN spikes ON spikes.activity = levels.activity AND spike_ns >= level_ns / 2
  )
  GROUP BY ALL
)

SELECT
  rank,
  activity,
  measured_ns::BIGINT AS measured_ns,  -- Its excess in its median step, or in its worst.
  limit_ns::BIGINT AS limit_ns,
  is_steady::BOOLEAN AS is_steady,
  pooled_ns::BIGINT AS usual_ns,  -- Its excess in its median step.
  if(spikiest[1].rank = rank, spikiest[2].ns, spikiest[1].ns)::BIGINT AS common_spike_ns,  -- The most by which another host's step exceeds its best.
  CASE
    WHEN measured_ns <= limit_ns THEN NULL
    WHEN chance > getvariable('_false_alarms') THEN 'chance'
    WHEN more_idle_share < getvariable('_least_stall_share') THEN 'hidden'
  END::VARCHAR AS excuse
FROM tests
LEFT JOIN chances USING (rank, activity)
LEFT JOIN largest_spikes USING (activity)
