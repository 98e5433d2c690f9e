-- Where something wrong began, given a table that flags the calls of msProbe dumps.
--
-- The table has the columns of `probe_calls`, and `has_bad_input`, `has_bad_parameter`, `has_bad_output` and
-- `is_suspect`. Each rank's first suspect of the earliest step is a candidate. It is a victim if, by then, the rank had
-- received from an exchange that another rank entered already wrong. Of the rest, a call that spoilt good inputs goes
-- before a bad input of unknown making. Dumps without communication have only their order to go by.
--
-- `gaps` are rows of `input_gaps`. The result `is_origin` unless it may have come from one: a gap in an earlier step, or
-- in its own step unless it is an API that spoilt good inputs.
CREATE MACRO earliest_suspects(flagged, gaps) AS TABLE
WITH of_step AS (
  FROM query_table(flagged) WHERE step = (SELECT min(step) FROM query_table(flagged) WHERE is_suspect)
),

signs AS (
  SELECT *, has_bad_input OR has_bad_parameter AS came_bad
  FROM of_step WHERE is_suspect
  QUALIFY position = min(position) OVER (PARTITION BY rank)
),

exchanges AS (
  SELECT rank, position, exchange, channel, row_number() OVER (PARTITION BY rank, channel ORDER BY position) AS turn
  FROM of_step WHERE channel IS NOT NULL
),

entered AS (
  SELECT
    exchanges.*,
    exchanges.position > signs.position OR (exchanges.position = signs.position AND came_bad) AS is_after
  FROM exchanges JOIN signs USING (rank)
),

victims AS (
  SELECT DISTINCT rank
  FROM entered
  SEMI JOIN (FROM entered WHERE is_after AND exchange != 'receive') AS tainted USING (channel, turn)
  WHERE NOT is_after AND exchange != 'send'
),

-- A bad input was made by code that is not dumped. The module around that code may be.
enclosing AS (
  SELECT signs.rank, min(around.position) AS position
  FROM signs
  JOIN of_step AS around ON around.rank = signs.rank AND around.position > signs.position
    AND around.is_module AND around.direction = signs.direction
    AND (around.module = '' OR starts_with(signs.module || '.', around.module || '.'))
  WHERE signs.came_bad AND around.has_bad_output AND NOT around.has_bad_input
    AND signs.rank NOT IN (SELECT rank FROM of_step WHERE has_bad_parameter)
  GROUP BY signs.rank
),

candidates AS (
  SELECT
    blamed.*,
    CASE
      WHEN blamed.has_bad_parameter THEN 'parameter'
      WHEN blamed.has_bad_input THEN 'input'
      WHEN blamed.exchange IS NOT NULL THEN 'communication'
      ELSE 'output'
    END AS cause,
    signs.rank IN (FROM victims) AS is_victim,
    if(EXISTS (FROM exchanges), 0, signs.position) AS lateness
  FROM signs
  LEFT JOIN enclosing USING (rank)
  JOIN of_step AS blamed ON blamed.rank = signs.rank AND blamed.position = coalesce(enclosing.position, signs.position)
)

SELECT
  *,
  NOT EXISTS (
    FROM query_table(gaps) AS gap
    WHERE coalesce(list_min(gap.steps), candidates.step) < candidates.step + (cause != 'output' OR is_module)::INTEGER
  ) AS is_origin
FROM candidates
QUALIFY rank() OVER (
  ORDER BY is_victim, exchange = 'receive' IS true, cause = 'input', lateness, cause = 'communication'
) = 1
