-- Ingested rows held against the dump's own counts and totals. A change of format shows here first.
-- Scope: rank
-- Needs: kernels
-- Feeds: noticed_problems
--
-- The summaries leave some rows out, so only what they list is compared. Kernels that fall short of the summary's
-- computing time are in `_short_steps`.
WITH listed_types AS (
  SELECT rank, name AS op_type, sum(calls) AS calls, sum(total_ns) AS total_ns
  FROM reported_totals
  WHERE is_compute_total(subject, category, name)
  GROUP BY ALL
),

-- Types that were only guessed from names would not match.
read_types AS (
  SELECT rank, op_type, sum(calls) AS calls
  FROM operator_steps
  SEMI JOIN (FROM kernels WHERE blocks IS NOT NULL) USING (rank)
  GROUP BY ALL
),

listed_calls AS (
  SELECT rank, name, sum(calls) AS calls FROM reported_totals WHERE subject = 'api' AND category = 'acl' GROUP BY ALL
),

read_calls AS (
  SELECT rank, name, calls FROM _call_totals WHERE level = 'acl'
),

listed_operators AS (
  SELECT rank, name, count(*) AS calls FROM reported_communication GROUP BY ALL
),

read_operators AS (
  SELECT rank, name, count(*) AS calls, sum(moved_bytes) AS bytes FROM communication_ops GROUP BY ALL
),

listed_traffic AS (
  SELECT rank, name, sum(bytes) AS bytes FROM reported_transfers GROUP BY ALL
),

counts(rank, what, reported, read, tolerance) AS (
  SELECT rank, 'kernels', sum(listed.calls), sum(read.calls), 0
  FROM listed_types AS listed SEMI JOIN read_types USING (rank) LEFT JOIN read_types AS read USING (rank, op_type)
  GROUP BY rank
  UNION ALL
  -- A call that began before collection did is counted, but has no time.
  SELECT rank, 'calls', sum(listed.calls), sum(read.calls), 2
  FROM listed_calls AS listed SEMI JOIN read_calls USING (rank) LEFT JOIN read_calls AS read USING (rank, name)
  GROUP BY rank
  UNION ALL
  SELECT rank, 'operators', sum(listed.calls), sum(read.calls), 0
  FROM listed_operators AS listed LEFT JOIN read_operators AS read USING (rank, name)
  GROUP BY rank
  UNION ALL
  -- The summary rounds each size.
  SELECT rank, 'bytes', sum(listed.bytes), sum(read.bytes), 0.02 * sum(listed.bytes)
  FROM listed_traffic AS listed JOIN read_operators AS read USING (rank, name)
  GROUP BY rank
)

SELECT
  rank,
  'miscounted_' || what AS message_key,
  json_object('reported', reported::BIGINT, 'read', coalesce(read, 0)::BIGINT) AS message_args
FROM counts
WHERE abs(coalesce(read, 0) - reported) > tolerance
