-- Each node that is part of a meeting: a collective, a send with its receive, or a kernel in which ranks meet.
-- Grain: rank, node
-- Needs: _graph_ranks
--
-- A meeting's transfer begins at its last arrival. A member that was not captured may have been the last, so then the
-- transfer is what the links took, or else what whole calls of that size take; the rest is a wait for that member.
-- With neither, the usual call of its kind is a guess at it. Where nothing says how large a group is, only its first
-- call is taken to hold such a wait, since ranks start profiling at different times. An exchange of experts' tokens
-- is mostly waiting, so the quickest calls in like passes stand for its transfer; a dispatch moves what its combine does.
WITH collective_calls AS (
  SELECT
    rank, task AS node, step, ['collective', collective_id::VARCHAR] AS meeting_key, collective_id, _tasks.name, group_id, start_ns, end_ns,
    member_count, lacks_members, link_ns, coalesce(payload_bytes, nullif(moved_bytes, 0)) AS bytes
  FROM _tasks
  JOIN _matched_ops USING (rank, op_id)
  JOIN (SELECT rank, op_id, link_ns, payload_bytes, moved_bytes FROM communication_ops) USING (rank, op_id)
),

kernel_calls AS MATERIALIZED (
  SELECT _nodes.rank, node, _nodes.step, name, lead_rank, tokens, end_ns - work_ns AS start_ns, end_ns, end_ns - offset_ns AS lead_end_ns
  FROM _nodes
  JOIN _meeting_kernels USING (rank, name)
  LEFT JOIN step_facts AS facts ON facts.rank = _nodes.rank AND facts.step IS NOT DISTINCT FROM _nodes.step
  WHERE kind IN ('kernel', 'barrier')
),

-- Each call goes with the lead's call that ends nearest to it, if that is nearer than any other of its own.
lead_calls AS (
  SELECT
    lead_rank, name, node AS lead_node, start_ns AS lead_start_ns, end_ns AS near_ns,
    coalesce(end_ns - (end_ns - lag(end_ns) OVER (PARTITION BY rank, name ORDER BY end_ns)) // 2, 0) AS from_ns
  FROM kernel_calls
  WHERE rank = lead_rank
),

kernel_members AS (
  SELECT
    rank, node, step, calls.name, tokens, start_ns, end_ns, calls.lead_rank::VARCHAR AS group_id,
    row_number() OVER (PARTITION BY rank, calls.name, lead_node ORDER BY abs(lead_end_ns - near_ns)) = 1
      AND abs(lead_end_ns - near_ns) <= getvariable('_early_start_ns') + greatest(end_ns - start_ns, near_ns - lead_start_ns) AS is_matched,
    if(is_matched, [calls.lead_rank, lead_node], [rank, node])::VARCHAR[] AS meeting_key
  FROM kernel_calls AS calls
  ASOF JOIN lead_calls ON lead_calls.lead_rank = calls.lead_rank AND lead_calls.name = calls.name AND from_ns <= lead_end_ns
),

step_members AS (
  SELECT rank, task AS node, step, ['step', step::VARCHAR] AS meeting_key, start_ns, end_ns, (SELECT count(*) FROM _graph_ranks) AS member_count
  FROM _tasks
  WHERE is_whole_step AND kind = 'meeting'
),

listed AS MATERIALIZED (
  SELECT *, end_ns - start_ns AS duration_ns, row_number() OVER (PARTITION BY rank, group_id, step, name ORDER BY node) AS ordinal
  FROM (FROM collective_calls UNION ALL BY NAME FROM kernel_members UNION ALL BY NAME FROM step_members)
  JOIN (SELECT rank, zero_ns, has_clock FROM _graph_ranks) USING (rank)
),

-- Joined, since a window with thousands of partitions takes long, however few its rows.
members AS (
  SELECT
    *,
    if(has_clock, end_ns - zero_ns - last_start_ns, least_ns) AS after_last_ns,
    present >= greatest(member_count, 2) AS is_complete,
    -- A buffered send ends before its receive begins, and so waits for nobody.
    after_last_ns <= if(is_p2p(name) AND duration_ns < getvariable('_clock_doubt_ns'), 0, -getvariable('_clock_doubt_ns')) AS is_early
  FROM listed
  JOIN (
    SELECT meeting_key, max(start_ns - zero_ns) AS last_start_ns, min(duration_ns) AS least_ns, count(*) AS present FROM listed GROUP BY ALL
  ) USING (meeting_key)
),

-- Calls are alike if they move the same amount or, where that is not recorded, have the same place in a step.
calls AS (
  SELECT
    meeting_key, min(start_ns - zero_ns) AS first_ns, max(name) AS name, min(group_id) AS group_id, max(tokens) AS tokens, nullif(max(link_ns), 0) AS link_ns,
    coalesce(min(duration_ns) FILTER (NOT is_early), 0) AS shortest_ns,
    coalesce(bool_or(lacks_members), false) OR (max(member_count) IS NULL AND any_value(lacks_ranks)) AS is_out_of_sight,
    bool_and(is_complete) AND NOT is_out_of_sight AS is_whole,
    max(member_count) IS NULL AND max(collective_id) IS NOT NULL AND NOT any_value(has_all_ranks) AS is_size_unknown,
    hash(max(name), max(member_count), coalesce(max(bytes), -min(ordinal))) AS sort
  FROM members, (SELECT count(*) > 0 AS lacks_ranks FROM missing_ranks),
    (SELECT coalesce(max(world_size) <= (SELECT count(*) FROM _graph_ranks), false) AS has_all_ranks FROM parallel_sizes)
  GROUP BY meeting_key
),

transfers AS (
  SELECT
    meeting_key, is_out_of_sight, is_whole,
    row_number() OVER (ORDER BY meeting_key) - 1 AS meeting,
    quantile_disc(shortest_ns, 0.5) FILTER (is_whole) OVER (PARTITION BY sort) AS usual_ns,
    usual_ns / nullif(shortest_ns, 0) AS usual_factor,
    if(
      is_expert_exchange(name),
      least(
        quantile_disc(shortest_ns, getvariable('_quick_exchange_share')) OVER (PARTITION BY group_id, name, tokens),
        getvariable('_dispatch_factor') * quantile_disc(shortest_ns, 0.5) OVER (PARTITION BY group_id, tokens, starts_with(name, 'MoeDistribute'))
      ),
      quantile_disc(shortest_ns, 0.5) OVER (PARTITION BY group_id, name)
    ) AS typical_ns,
    if(is_whole, is_size_unknown, coalesce(link_ns, usual_ns) IS NULL) AS is_guessed,
    CASE
      WHEN NOT is_whole THEN coalesce(link_ns, usual_ns, typical_ns)
      WHEN is_size_unknown AND first_ns = min(first_ns) OVER (PARTITION BY group_id) THEN typical_ns
    END AS transfer_ns
  FROM calls
)

SELECT
  rank,
  node::BIGINT AS node,
  step,
  meeting::BIGINT AS meeting,  -- From 0.
  collective_id,  -- NULL in a kernel.
  is_early::BOOLEAN AS is_early,
  duration_ns,
  least(if(is_early, duration_ns, after_last_ns), transfers.transfer_ns)::BIGINT AS transfer_ns,  -- Negative where clocks disagree.
  greatest(if(is_early, duration_ns, after_last_ns) - transfers.transfer_ns, 0)::BIGINT AS absent_ns,  -- The wait for a member not captured.
  is_whole::BOOLEAN AS is_whole,  -- It was found on all of its members.
  is_out_of_sight::BOOLEAN AS lacks_members,  -- A member's rank was not captured at all.
  is_guessed::BOOLEAN AS is_guessed,  -- Nothing tells its transfer from that wait.
  if(is_whole, coalesce(usual_factor, 1), 1)::DOUBLE AS usual_factor  -- The median transfer of like calls over its own.
FROM members
JOIN transfers USING (meeting_key)
