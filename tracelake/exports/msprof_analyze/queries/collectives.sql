-- name: _communicators
-- A database names even the groups that no metadata declares.
SELECT group_id, group_key, coalesce(communicator, value, group_key, group_id) AS communicator, role
FROM groups
LEFT JOIN (SELECT key[15:] AS group_key, min(value) AS value FROM metadata WHERE key LIKE 'communicators.%' GROUP BY ALL)
  USING (group_key)

-- name: _members
SELECT *, if(starts_with(name, 'hcom_'), 'hcom_' || kind || '_', kind) AS op_type
FROM collective_members
JOIN _communicators USING (group_id)

-- name: HcclAllRankStats
SELECT op_type AS OpType, unnest(spread(duration_ns)) FROM _members GROUP BY op_type ORDER BY sum(duration_ns) DESC

-- name: HcclPerRankStats
SELECT op_type AS OpType, unnest(spread(duration_ns)), rank AS "Rank"
FROM _members
GROUP BY op_type, rank
ORDER BY rank, sum(duration_ns) DESC

-- name: HcclTopOpStats
SELECT
  name AS OpName,
  unnest(spread(duration_ns)),
  arg_min(rank, (duration_ns, rank)) AS MinRank,
  arg_max(rank, (duration_ns, -rank)) AS MaxRank
FROM _members
GROUP BY name, group_id
ORDER BY avg(duration_ns) DESC, name
LIMIT getvariable('top_num')

-- name: HcclGroupNameMap
SELECT
  communicator AS GroupName,
  right(coalesce(group_key, group_id), 3) AS GroupId,
  array_to_string(list_sort(list(DISTINCT rank)), ';') AS Ranks
FROM _members
GROUP BY group_id, group_key, communicator
ORDER BY GroupId

-- name: _held_up
-- The calls to which a rank of `slow_ranks` came last, by more than a twentieth of the longest duration.
SELECT collective_id, group_id, last_rank
FROM collectives
SEMI JOIN slow_ranks ON slow_ranks.rank = last_rank
WHERE longest_wait_ns > 0.05 * (longest_wait_ns + transfer_ns)

-- name: SlowRank
SELECT rank AS rankId, count(DISTINCT collective_id) AS slowAffectCount
FROM slow_ranks
LEFT JOIN _held_up ON last_rank = rank
GROUP BY rank
ORDER BY slowAffectCount DESC, rank

-- name: SlowOpStats
SELECT
  last_rank::VARCHAR AS SlowRank,
  max(name) FILTER (rank = last_rank) AS OpName,
  communicator AS GroupName,
  max(start_ns) FILTER (rank = last_rank) AS "Timestamp",
  unnest(spread(duration_ns))
FROM _held_up
JOIN whole.collective_members USING (collective_id, group_id)
JOIN _communicators USING (group_id)
GROUP BY collective_id, last_rank, communicator
ORDER BY "Timestamp"

-- name: _slow_classes
-- A class of like calls is reported if one is both three deviations and a quarter above the usual, or if its calls
-- are that much slower on a rank whose link `slow_ranks` blames.
SELECT *
FROM (
  SELECT
    *,
    transfer_ns > 1.25 * median(transfer_ns) OVER alike AND (
      transfer_ns > avg(transfer_ns) OVER alike + 3 * stddev_pop(transfer_ns) OVER alike
      OR rank IN (SELECT rank FROM slow_ranks WHERE cause = 'link')
    ) AS is_slow
  FROM _members
  WHERE transfer_ns IS NOT NULL AND payload_bytes IS NOT NULL
  WINDOW alike AS (PARTITION BY op_type, payload_bytes, member_count)
)
QUALIFY bool_or(is_slow) OVER (PARTITION BY op_type, payload_bytes, member_count)

-- name: SlowLinkSum
SELECT
  concat(op_type, member_count, '_', payload_bytes) AS opTypeRelatedRanksDataSize,
  unnest(spread(transfer_ns)),
  greatest(max(transfer_ns) - avg(transfer_ns), avg(transfer_ns) - min(transfer_ns)) / stddev_samp(transfer_ns) AS offsetRatio,
  arg_max(rank, (transfer_ns, rank IN (SELECT rank FROM slow_ranks WHERE cause = 'link'), -rank)) AS maxRank,
  arg_min(rank, (transfer_ns, rank)) AS minRank
FROM _slow_classes
GROUP BY op_type, payload_bytes, member_count
ORDER BY offsetRatio DESC
LIMIT getvariable('top_num')

-- name: SlowLinkOps
SELECT
  rank AS rankId, communicator AS groupName, duration_ns AS communicationTime, _slow_classes.name AS opName, op_type AS opType,
  data_type AS dataType, payload_bytes AS dataSize, transfer_ns AS transmitTime, member_count AS relatedRanks
FROM _slow_classes
JOIN (SELECT rank, op_id, data_type FROM communication_ops) USING (rank, op_id)
ORDER BY op_type, payload_bytes, rank, op_id

-- name: CommunicationBottleneck
-- What the last member's device did while the first waited. Both times are on the last member's own clock.
WITH longest AS (
  FROM collective_members
  WHERE rank = coalesce(getvariable('rank_id'), (SELECT min(rank) FROM collective_members))
  ORDER BY duration_ns DESC, op_id
  LIMIT getvariable('top_num')
),

calls AS MATERIALIZED (
  SELECT
    collective_id,
    arg_min(rank, (duration_ns, rank)) AS slow_rank,
    arg_min(start_ns, (duration_ns, rank)) AS arrival_ns,
    arg_max(rank, (duration_ns, -rank)) AS fast_rank,
    max(duration_ns) - min(duration_ns) AS late_ns,
    late_ns >= 0.05 * max(duration_ns) AS is_late,
    if(bool_and(is_complete), NULL, min(wait_ns)) AS unexplained_ns
  FROM whole.collective_members
  SEMI JOIN longest USING (collective_id)
  GROUP BY collective_id
),

meanwhile AS (
  SELECT
    collective_id,
    coalesce(sum(ns) FILTER (state IN ('computing', 'overlapped')), 0) AS computing_ns,
    coalesce(sum(ns) FILTER (state = 'communicating'), 0) AS communicating_ns
  FROM (
    SELECT collective_id, state, least(start_ns + duration_ns, arrival_ns) - greatest(start_ns, arrival_ns - late_ns) AS ns
    FROM calls
    JOIN whole.activity ON rank = slow_rank AND start_ns < arrival_ns AND start_ns + duration_ns > arrival_ns - late_ns
    WHERE is_late
  )
  GROUP BY collective_id
)

SELECT
  us_text(start_ns) AS "startTime(us)",
  us_text(start_ns + duration_ns) AS "endTime(us)",
  us(duration_ns) AS "duration(us)",
  name AS communicationOp,
  if(is_late, slow_rank, NULL) AS slowRankId,
  if(is_late, fast_rank, NULL) AS fastRankId,
  CASE
    WHEN NOT is_late THEN '[Completed] No slow NPU detected: execution time difference is less than 5%'
    WHEN computing_ns IS NULL THEN '[Failed] Insufficient data for analyzing slow NPU bottleneck'
    ELSE format(
      '[{}-bound] Rank {} arrived {} us late. In that time it computed for {} us, communicated for {} us and was idle for {} us',
      if(2 * (computing_ns + communicating_ns) > late_ns, 'Device', 'Host'), slow_rank, us(late_ns), us(computing_ns),
      us(communicating_ns), us(late_ns - computing_ns - communicating_ns)
    )
  END || if(
    2 * unexplained_ns > duration_ns, format('. Every captured member waited {} us, for a rank that was not captured', us(unexplained_ns)), ''
  ) AS reason
FROM longest
JOIN calls USING (collective_id)
LEFT JOIN meanwhile USING (collective_id)
ORDER BY duration_ns DESC

-- name: ComputationalOperatorMaskingLinearity
-- Groups of one type may communicate at once, so each operator counts from where the earlier ones ended.
WITH types AS (
  SELECT replace(type, ',', '+') AS type, unnest(string_split(type, ',')) AS role
  FROM (SELECT DISTINCT unnest(string_split(getvariable('parallel_types'), ';')) AS type)
),

operators AS (
  SELECT
    rank, step, type,
    greatest(start_ns, max(start_ns + duration_ns) OVER (
      PARTITION BY rank, type ORDER BY op_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )) AS from_ns,
    greatest(from_ns, start_ns + duration_ns) AS to_ns
  FROM _members
  JOIN types USING (role)
  WHERE kernel_id IS NOT NULL
),

hidden AS MATERIALIZED (
  SELECT rank, start_ns + duration_ns AS end_ns, sum(duration_ns) OVER (PARTITION BY rank ORDER BY start_ns) AS so_far_ns
  FROM whole.activity
  WHERE state = 'overlapped'
),

totals AS (
  SELECT
    operators.rank, step, type,
    sum(to_ns - from_ns)::BIGINT AS total_ns,
    sum(to_ns - from_ns - coalesce(at_end.so_far_ns, 0) + coalesce(at_start.so_far_ns, 0))::BIGINT AS exposed_ns
  FROM operators
  ASOF LEFT JOIN hidden AS at_start ON at_start.rank = operators.rank AND at_start.end_ns <= from_ns
  ASOF LEFT JOIN hidden AS at_end ON at_end.rank = operators.rank AND at_end.end_ns <= to_ns
  GROUP BY ALL
),

windows AS (
  SELECT rank, step, coalesce(steps.start_ns, times.start_ns) AS start_ns, coalesce(steps.end_ns, times.end_ns) AS end_ns
  FROM step_times AS times
  LEFT JOIN steps USING (rank, step)
)

SELECT
  totals.step AS stepId,
  type AS parallelType,
  start_ns AS stepStartTime,
  end_ns AS stepEndTime,
  total_ns AS totalCommunicationOperatorTime,
  total_ns / nullif(end_ns - start_ns, 0) AS timeRatioOfStepCommunicationOperator,
  exposed_ns AS totalTimeWithoutCommunicationBlackout,
  round(exposed_ns / nullif(end_ns - start_ns, 0), 5) AS ratioOfUnmaskedCommunication
FROM totals
JOIN windows ON windows.rank = totals.rank AND windows.step IS NOT DISTINCT FROM totals.step
ORDER BY totals.rank, type, totals.step
