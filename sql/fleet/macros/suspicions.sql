-- For each `subject` of the table `signs`, what its runs say of it, under the `cause` that has most against it.
--
-- It is a cumulative sum test: the `evidence` of its latest runs is added up, back to the run from which the sum is
-- greatest, where the trouble began. That passes ln(n / `_false_alarms`) for one of n sound subjects with at most that chance.
CREATE MACRO suspicions(signs) AS TABLE
  WITH needed AS (
    SELECT ln(greatest(count(DISTINCT subject), 1) / getvariable('_false_alarms')) AS needed FROM query_table(signs)
  ),
  totals AS (
    SELECT
      subject, count(DISTINCT place) AS runs, count(DISTINCT place) FILTER (is_at_fault) AS runs_at_fault,
      arg_max(run, place) FILTER (is_at_fault) AS last_fault_run, arg_max(run, place) AS last_run
    FROM query_table(signs)
    GROUP BY subject
  ),
  sums AS (
    SELECT
      *, row_number() OVER latest AS slow_runs, count_if(is_at_fault) OVER latest AS named,
      sum(least(greatest(evidence, -getvariable('_sound_run_evidence')), getvariable('_one_run_share') * needed)) OVER latest AS total
    FROM query_table(signs), needed
    WINDOW latest AS (PARTITION BY subject, cause ORDER BY place DESC, evidence ROWS UNBOUNDED PRECEDING)
  ),
  suspects AS (
    SELECT subject, cause, place AS began, run AS began_run
    FROM sums
    LEFT JOIN (
      SELECT subject, cause, total AS lately FROM sums WHERE slow_runs = getvariable('_clearing_runs') AND named = 0
    ) USING (subject, cause)
    -- A slight trouble hides in the noise now and then, so it takes more to clear than one that most runs named.
    WHERE total > needed AND coalesce(lately > if(2 * named > slow_runs, 0, -getvariable('_clearing_runs')), true)
    QUALIFY row_number() OVER (PARTITION BY subject ORDER BY total DESC, place DESC, cause) = 1
  ),
  troubles AS (
    SELECT
      subject, cause, began_run, count(DISTINCT place) AS suspect_runs, count(DISTINCT place) FILTER (is_at_fault) AS named_runs,
      exp(median(log_excess)) - 1 AS excess
    FROM suspects
    JOIN query_table(signs) USING (subject, cause)
    WHERE place >= began
    GROUP BY ALL
  ),
  sound_runs AS (
    SELECT subject, arg_max(run, place) AS last_sound_run
    FROM (SELECT subject, place, any_value(run) AS run FROM query_table(signs) GROUP BY ALL HAVING max(evidence) <= 0 AND NOT bool_or(is_at_fault))
    GROUP BY subject
  )
  SELECT *, cause IS NOT NULL AS is_suspect FROM totals LEFT JOIN troubles USING (subject) LEFT JOIN sound_runs USING (subject)
