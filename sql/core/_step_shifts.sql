-- What to add to a rank's inferred steps to get the job's, since its capture may have begun some steps earlier or later.
-- Grain: rank
-- Needs: inferred_steps
--
-- The job's steps are those of one rank, a marked one if there is any. The clock tells which step is which. But ranks that
-- work together end their steps a steady distance apart, so a shift that makes it far steadier overrules a wrong clock.
WITH ends AS MATERIALIZED (
  SELECT rank, step, end_ns - coalesce(offset_ns, 0) AS end_ns, is_cut IS NULL AS is_marked
  FROM _step_windows
  LEFT JOIN inferred_steps USING (rank, step)
  LEFT JOIN (SELECT DISTINCT rank, offset_ns FROM _matched_ops) USING (rank)
  WHERE step IS NOT NULL AND is_cut IS NOT true
),

lead_steps AS MATERIALIZED (
  SELECT
    step AS lead_step, end_ns AS lead_ns,
    end_ns - coalesce(end_ns - lag(end_ns) OVER in_order, lead(end_ns) OVER in_order - end_ns) // 2 AS from_ns,
    end_ns + coalesce(lead(end_ns) OVER in_order - end_ns, end_ns - lag(end_ns) OVER in_order) // 2 AS until_ns
  FROM ends
  WHERE rank = (SELECT rank FROM ends GROUP BY rank ORDER BY bool_or(is_marked) DESC, count(*) DESC, rank LIMIT 1)
  WINDOW in_order AS (ORDER BY step)
),

clock_shifts AS (
  SELECT rank, coalesce(quantile_disc(lead_step - step, 0.5) FILTER (end_ns <= until_ns), 0) AS clock_shift
  FROM (FROM ends WHERE NOT is_marked)
  ASOF LEFT JOIN lead_steps ON from_ns <= end_ns
  GROUP BY rank
),

scatters AS (
  SELECT rank, shift, clock_shift, mad((end_ns - lead_ns)::DOUBLE) AS scatter_ns, count(*) AS shared
  FROM (FROM ends QUALIFY row_number() OVER (PARTITION BY rank ORDER BY step) <= getvariable('_aligned_steps'))
  JOIN (
    SELECT *, unnest(range(clock_shift - getvariable('_aligned_steps'), clock_shift + getvariable('_aligned_steps') + 1)) AS shift FROM clock_shifts
  ) USING (rank)
  JOIN lead_steps ON lead_step = step + shift
  GROUP BY rank, shift, clock_shift
  QUALIFY shared >= greatest(max(shared) OVER (PARTITION BY rank) / 2, getvariable('_least_aligned_steps'))
),

steadier AS (
  SELECT rank, arg_min(shift, (scatter_ns, abs(shift - clock_shift))) AS shift
  FROM scatters
  GROUP BY rank
  HAVING getvariable('_steadier_factor') * min(scatter_ns) < min(scatter_ns, 2)[2]
)

SELECT rank, coalesce(shift, clock_shift)::BIGINT AS shift FROM clock_shifts LEFT JOIN steadier USING (rank)
