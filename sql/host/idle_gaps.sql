-- Each time a device had nothing to run for 20 µs or more, and what was behind it. `idle_causes` sums all gaps.
-- Scope: rank
-- Needs: _idle_stretches
--
-- A call is behind a gap if it lasts through half of it. Calls nest and threads run side by side, so the one that says
-- most wins: a known kind of stall, then the innermost. Failing a call of about the gap's length, it is the known stall
-- that fills most of it, or the synchronisation that emptied the queue; and only then an enclosing function.
-- A gap of 1 ms or more is not blamed on a part of it: each known stall in it, and each stretch between, has a row.
WITH parts AS MATERIALIZED (
  SELECT rank, step, is_before_step, min(start_ns) AS start_ns, max(end_ns) AS end_ns, arg_max_null(device_cause, end_ns - start_ns) AS device_cause
  FROM _idle_stretches
  WHERE gap_ns >= 20_000
  GROUP BY rank, step, is_before_step, gap_start_ns, if(gap_ns >= 1_000_000, _idle_stretches.start_ns, NULL)
),

gaps AS (
  SELECT *, end_ns - start_ns AS duration_ns, row_number() OVER (ORDER BY rank, start_ns) AS gap FROM parts WHERE device_cause IS NULL
),

calls AS (
  SELECT rank, name, kind, start_ns, start_ns + duration_ns AS end_ns
  FROM framework_calls
  WHERE duration_ns >= 60_000 AND name NOT LIKE 'ProfilerStep#%'
  UNION ALL
  SELECT rank, name, 'api', start_ns, start_ns + duration_ns FROM api_calls WHERE duration_ns >= 60_000
),

touching AS (
  SELECT calls.*, first.gap AS first_gap, coalesce(list_intersect([host_call_kind(kind, name)], stalls())[1], 'other') AS cause
  FROM calls
  ASOF JOIN gaps AS first ON first.rank = calls.rank AND first.end_ns > calls.start_ns
  WHERE first.start_ns < calls.end_ns
),

spans AS MATERIALIZED (
  SELECT
    name, cause, first_gap, last.gap AS last_gap, touching.start_ns AS from_ns, touching.end_ns AS to_ns
  FROM touching
  ASOF JOIN gaps AS last ON last.rank = touching.rank AND last.start_ns < touching.end_ns
),

-- Of the calls around a whole gap only the innermost matters, however deep the stack. So the gaps within each call
-- are split into aligned blocks of 2^level, as in a segment tree, and each block keeps its shortest call of each cause.
blocks AS (
  SELECT level, block, cause, arg_min({'name': name, 'from_ns': from_ns, 'to_ns': to_ns}, (to_ns - from_ns, name)) AS call
  FROM (
    SELECT *, (first_gap >> level) + 1 AS low, last_gap >> level AS high, unnest([if(low % 2 = 1, low, NULL), if(high % 2 = 1, high - 1, NULL)]) AS block
    FROM (SELECT *, unnest(range(log2(last_gap - first_gap)::BIGINT + 1)) AS level FROM spans WHERE last_gap > first_gap + 1)
  )
  WHERE low < high AND block IS NOT NULL
  GROUP BY ALL
),

touched AS (
  SELECT name, cause, from_ns, to_ns, unnest(list_distinct([first_gap, last_gap])) AS gap FROM spans
  UNION ALL
  SELECT call.name, cause, call.from_ns, call.to_ns, unnest(range(block << level, (block + 1) << level)) FROM blocks
),

candidates AS (
  SELECT
    gap, name, cause,
    to_ns - from_ns AS call_ns,
    greatest(from_ns, start_ns) AS since_ns,
    least(to_ns, end_ns) AS until_ns,
    until_ns - since_ns AS overlap_ns,
    2 * overlap_ns >= duration_ns AS is_covering,
    CASE
      WHEN NOT is_covering THEN 8
      WHEN cause = 'other' THEN if(call_ns <= 4 * duration_ns, 7, 9)
      ELSE list_position(stalls(), cause)
    END AS precedence,
    is_covering OR CASE
      WHEN cause = 'synchronising' AND from_ns <= start_ns THEN duration_ns < greatest(1_000_000, 2 * call_ns)
      ELSE duration_ns < 1_000_000 AND cause <> 'other' AND 5 * overlap_ns >= duration_ns
    END AS is_whole
  FROM touched
  JOIN gaps USING (gap)
  WHERE is_whole OR (duration_ns >= 1_000_000 AND cause NOT IN ('other', 'launching') AND 20 * overlap_ns >= duration_ns)
),

behind AS (
  SELECT
    gap,
    min({'precedence': precedence, 'part': if(is_covering, 0, -overlap_ns), 'call_ns': call_ns, 'name': name, 'cause': cause}) AS best
  FROM candidates
  WHERE is_whole
  GROUP BY gap
),

stalls AS (
  SELECT
    gap, name, cause, call_ns, until_ns,
    max(until_ns) OVER (
      PARTITION BY gap ORDER BY since_ns, until_ns DESC, name ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS taken_ns,
    greatest(since_ns, taken_ns) AS begin_ns
  FROM candidates
  LEFT JOIN behind USING (gap)
  WHERE NOT is_whole AND coalesce(best.precedence, 9) > 7
  QUALIFY until_ns > begin_ns
),

pieces AS (
  SELECT gap, begin_ns, until_ns, cause, name, call_ns FROM stalls
  UNION ALL
  SELECT gap, coalesce(taken_ns, start_ns), coalesce(begin_ns, end_ns), best.cause, best.name, best.call_ns
  FROM (
    SELECT gap, taken_ns, begin_ns FROM stalls
    UNION ALL
    SELECT gap, max(until_ns), NULL FROM gaps LEFT JOIN stalls USING (gap) GROUP BY gap
  )
  JOIN gaps USING (gap)
  LEFT JOIN behind USING (gap)
),

all_pieces AS (
  SELECT rank, step, is_before_step, begin_ns, until_ns, cause, name, call_ns FROM pieces JOIN gaps USING (gap)
  UNION ALL
  SELECT rank, step, is_before_step, start_ns, end_ns, device_cause, NULL, NULL FROM parts WHERE device_cause IS NOT NULL
)

SELECT
  rank,
  step,
  begin_ns::BIGINT AS start_ns,
  (until_ns - begin_ns)::BIGINT AS duration_ns,
  is_before_step::BOOLEAN AS is_before_step,  -- It lies before the step's first kernel.
  cause::VARCHAR AS cause,  -- The host's: data_loading, garbage_collection, compiling, launching, synchronising, waiting (at a barrier) or other. The device's: copying, in_graph, device (with work launched) or unrecorded (it may have been busy).
  name::VARCHAR AS host_call,  -- The call behind it; NULL where no recorded call of 60 µs or more explains it.
  call_ns::BIGINT AS host_call_ns  -- How long that call lasted.
FROM all_pieces
WHERE until_ns > begin_ns
ORDER BY rank, begin_ns
