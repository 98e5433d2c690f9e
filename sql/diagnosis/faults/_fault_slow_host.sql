-- Hosts that are busy for longer than their peers, or leave their device idle for longer.
-- Needs: _host_excesses
-- Feeds: faults
--
-- The extra time is taken from the calls in which the host exceeds its peers, and is named after the activity that
-- holds most of it. A late first kernel counts only on a host that is seen to stall about as long.
WITH tests AS (
  FROM _host_excesses
  QUALIFY row_number() OVER (PARTITION BY rank ORDER BY measured_ns > limit_ns AND excuse IS NULL DESC, measured_ns / limit_ns DESC, activity) = 1
),

slow_activities AS MATERIALIZED (
  SELECT rank, activity, is_steady, limit_ns, usual_ns, common_spike_ns
  FROM _host_excesses
  WHERE measured_ns > limit_ns AND excuse IS NULL
  QUALIFY activity IN ('all', 'garbage_collection') OR NOT bool_or(activity = 'all') OVER (PARTITION BY rank)
),

-- A pause such as other hosts have too is no part of a steady fault.
slow_steps AS MATERIALIZED (
  SELECT loads.* REPLACE (if(is_steady AND excess_ns <= usual_ns + common_spike_ns, least(cured_ns, usual_ns), cured_ns) AS cured_ns), limit_ns
  FROM _host_loads AS loads
  JOIN slow_activities USING (rank, activity)
  WHERE NOT is_counted OR excess_ns > if(is_steady, getvariable('_least_stall_share') * step_ns, limit_ns)
),

-- Medians are the lower ones, and count a peer without the item as 0.
peer_items AS (
  SELECT
    circle, peer_step, has_host, kind, activity, name,
    coalesce(list_reverse_sort(list(host_ns))[any_value(members) // 2 + 1], 0) AS usual_ns,
    coalesce(list_reverse_sort(list(host_ns / calls))[any_value(members) // 2 + 1], 0) AS usual_call_ns
  FROM (
    SELECT *, count(DISTINCT rank) OVER (PARTITION BY circle, peer_step, has_host) AS members
    FROM (SELECT *, unnest([peer_group, -1]) AS circle FROM _items WHERE host_ns > 0 AND kind <> 'late_start')
    WHERE circle IN (SELECT if(is_stage_stalled, -1, peer_group) FROM slow_steps)
  )
  GROUP BY circle, peer_step, has_host, kind, activity, name
  HAVING any_value(members) > 1
),

-- Peers were cut at other places, so a cut step is compared call by call.
longer_items AS (
  SELECT
    items.rank, items.step, item, items.activity, items.name, steps.is_counted, cured_ns, limit_ns, steps.activity AS tested,
    host_ns - coalesce(if(steps.is_counted, usual_ns, calls * usual_call_ns), 0) AS more_ns
  FROM slow_steps AS steps
  JOIN _items AS items ON items.rank = steps.rank AND items.step IS NOT DISTINCT FROM steps.step
    AND if(steps.activity IN ('all', 'idle'), steps.activity = 'idle' OR items.activity <> 'garbage_collection', items.activity = steps.activity)
  LEFT JOIN peer_items AS peers ON circle = if(is_stage_stalled, -1, steps.peer_group) AND peers.peer_step IS NOT DISTINCT FROM steps.peer_step
    AND peers.has_host = items.has_host AND peers.kind = items.kind
    AND peers.activity IS NOT DISTINCT FROM items.activity AND peers.name IS NOT DISTINCT FROM items.name
  WHERE host_ns > 0 AND items.kind <> 'late_start' AND more_ns > 0
),

-- The call that grew most is charged first, so that the others' noise takes nothing from a pause.
stalls AS MATERIALIZED (
  SELECT
    rank, step, item, activity, name,
    CASE
      WHEN NOT is_counted THEN more_ns
      WHEN item = arg_max(item, (more_ns, item)) OVER own THEN least(more_ns, cured_ns)
      ELSE more_ns * least(greatest(cured_ns - max(more_ns) OVER own, 0) / (sum(more_ns) OVER own - max(more_ns) OVER own), 1)
    END AS excess_ns
  FROM longer_items
  WINDOW own AS (PARTITION BY rank, step, tested)
  QUALIFY is_counted OR sum(more_ns) OVER own > limit_ns
),

late_starts AS (
  SELECT cells.rank, cells.step, item, 'late_start' AS activity, late_ns AS excess_ns
  FROM _peer_steps AS cells
  JOIN _items ON _items.rank = cells.rank AND kind = 'late_start'
  JOIN (SELECT rank, max(excess_ns) AS stall_ns FROM slow_steps WHERE is_counted GROUP BY rank) AS worst ON worst.rank = cells.rank
  WHERE late_ns BETWEEN getvariable('_least_stall_share') * step_ns AND getvariable('_single_step_factor') * stall_ns
),

activities AS (
  SELECT rank, activity, arg_max(name, (excess_ns, name)) AS name, sum(excess_ns) AS excess_ns, sum(sum(excess_ns)) OVER (PARTITION BY rank) AS all_ns
  FROM (SELECT rank, activity, name, sum(excess_ns) AS excess_ns FROM stalls GROUP BY ALL)
  GROUP BY rank, activity
  QUALIFY row_number() OVER (PARTITION BY rank ORDER BY sum(excess_ns) DESC, activity) = 1
),

-- Work of no known kind is named by the call behind the idle gaps that grew most.
gap_calls AS (
  SELECT rank, name AS gap_call, any_value(cause) AS gap_cause, sum(total_ns - coalesce(peer_ns, 0)) AS more_ns
  FROM step_comparison
  SEMI JOIN slow_activities USING (rank)
  WHERE part = 'idle' AND name IS NOT NULL AND cause <> 'waiting'
  GROUP BY rank, name
  QUALIFY row_number() OVER (PARTITION BY rank ORDER BY more_ns DESC, name) = 1
),

namings AS (
  SELECT
    rank,
    CASE
      WHEN activity NOT IN ('other', 'launching') AND 2 * excess_ns >= all_ns THEN {'detail': activity, 'call': name}
      WHEN 2 * more_ns >= all_ns THEN {'detail': gap_cause, 'call': gap_call}
      ELSE {'detail': if(activity IS NULL, 'unknown', 'launching'), 'call': NULL}
    END AS naming
  FROM activities
  LEFT JOIN gap_calls USING (rank)
),

details(detail, message_key, action_key) AS (
  VALUES
    ('data_loading', 'stall_data_loading', 'fix_dataloader'),
    ('garbage_collection', 'stall_garbage_collection', 'fix_gc'),
    ('compiling', 'stall_compiling', 'fix_compiling'),
    ('synchronising', 'stall_synchronising', 'fix_synchronising'),
    ('launching', 'stall_launching', 'fix_slow_host'),
    ('other', 'stall_other', 'fix_slow_host'),
    ('unknown', 'stall_unknown', 'fix_slow_host')
)

SELECT
  rank,
  step,
  'host'::VARCHAR AS cause,
  measured_ns::DOUBLE AS measured,
  limit_ns::DOUBLE AS threshold,
  'ns'::VARCHAR AS unit,
  excuse,
  'host'::VARCHAR AS slows,
  item,
  excess_ns::BIGINT AS excess_ns,
  detail::VARCHAR AS detail,
  naming.call::VARCHAR AS culprit,
  message_key,
  json_object('call', coalesce(naming.call, '')) AS message_args,
  action_key::VARCHAR AS action_key
FROM tests
LEFT JOIN (SELECT rank, step, item, excess_ns FROM stalls UNION ALL SELECT rank, step, item, excess_ns FROM late_starts) USING (rank)
LEFT JOIN namings USING (rank)
LEFT JOIN details ON detail = naming.detail
