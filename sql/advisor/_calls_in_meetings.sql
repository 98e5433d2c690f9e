-- Each rank's collectives, with the time that is no wait for a captured member, and how long like calls take.
-- Needs: _meetings, _transfers
WITH calls AS (
  SELECT
    members.rank, members.op_id, members.kind, role, group_id, is_guessed, lacks_members OR is_guessed AS may_wait,
    greatest(_meetings.transfer_ns, 0) AS transfer_ns, _meetings.transfer_ns + absent_ns AS own_ns,
    exposed_ns / nullif(members.duration_ns, 0) AS exposed_share,
    members.start_ns < steps.start_ns + step_ns / 4 AND regexp_matches(members.kind, '(?i)reduce|all_?to_?all') AS is_in_forward,
    coalesce(payload_bytes, nullif(moved_bytes, 0)) AS bytes
  FROM (FROM collective_members WHERE NOT is_p2p(kind)) AS members
  JOIN _meetings USING (rank, collective_id)
  JOIN _transfers ON _transfers.rank = members.rank AND pool = members.op_id
  LEFT JOIN groups USING (group_id)
  LEFT JOIN step_times AS steps ON steps.rank = members.rank AND steps.step IS NOT DISTINCT FROM members.step
),

usual_calls AS (
  SELECT
    *, quantile_disc(own_ns, 0.5) OVER alike AS usual_ns, count(*) OVER alike - 1 AS others,
    others > 0 AND own_ns >= getvariable('_least_stalled_call_ns')
      AND own_ns > getvariable('_stalled_call_factor') ** if(bytes IS NULL, 2, 1) * usual_ns AS is_stalled
  FROM calls
  WINDOW alike AS (PARTITION BY rank, group_id, kind, bytes)
)

SELECT
  rank,
  'communication'::VARCHAR AS budget,
  op_id::BIGINT AS pool,
  kind,
  role,
  if(is_guessed, NULL, transfer_ns)::BIGINT AS transfer_ns,
  own_ns::BIGINT AS own_ns,
  exposed_share::DOUBLE AS exposed_share,
  bytes::BIGINT AS bytes,
  usual_ns::BIGINT AS usual_ns,
  may_wait::BOOLEAN AS may_wait,
  -- The next kernel needs its result, as in tensor parallelism. Without a role, such a group reduces early in a step.
  coalesce(regexp_matches(role, '^(tp|ep|exp|mp)'), count_if(is_in_forward) OVER (PARTITION BY rank, group_id) > 1)::BOOLEAN AS is_blocking,
  is_stalled::BOOLEAN AS is_stalled
FROM usual_calls
