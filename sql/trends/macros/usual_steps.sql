-- Of the counted steps in the table `steps`, all of a training job's, and a server's of its commonest kind and size.
CREATE MACRO usual_steps(steps) AS TABLE
  FROM query_table(steps)
  WHERE work IS NOT DISTINCT FROM (
    SELECT work FROM query_table(steps) GROUP BY work, phase ORDER BY phase IN ('dummy', 'draft') IS true, count(*) DESC, work LIMIT 1
  )
