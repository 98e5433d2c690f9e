-- Stand-ins for the tasks of ranks that left only summaries, or only some of their kernels.
-- Scope: rank
-- Needs: reported_steps
--
-- Where a rank's communication operators are known, the time between them is shared between computing and idling as in
-- its summary. Where they are not, each step is one kernel and one meeting, on a clock that starts at 0.
WITH summaries AS (
  FROM step_times
  WHERE step_ns > 0
  QUALIFY bool_or(source = 'summary') OVER (PARTITION BY rank) AND (step IS NOT NULL OR source = 'summary')
),

operators AS (
  SELECT
    rank, step, op_id, kind, coalesce(group_key, group_tag::VARCHAR) AS group_key, start_ns, duration_ns,
    start_ns - max(start_ns + duration_ns) OVER (
      PARTITION BY rank ORDER BY op_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AS pause_ns
  FROM communication_ops
  SEMI JOIN (FROM communication_ops WHERE kernel_id IS NULL) USING (rank)
  LEFT JOIN (SELECT rank, sum(communication_ns) AS reported_ns FROM summaries GROUP BY rank) USING (rank)
  WHERE start_ns IS NOT NULL AND duration_ns IS NOT NULL
  -- A few of its operators would leave most of the step out.
  QUALIFY 2 * sum(duration_ns) OVER (PARTITION BY rank) >= coalesce(reported_ns, 0)
),

busy_shares AS (
  SELECT rank, least(1, sum(computing_ns - overlapped_ns) / nullif(sum(step_ns - communication_ns), 0)) AS busy_share
  FROM summaries
  GROUP BY rank
),

bare_steps AS (
  SELECT *, sum(step_ns) OVER (PARTITION BY rank ORDER BY step) - exposed_communication_ns AS arrival_ns
  FROM summaries
  ANTI JOIN operators USING (rank)
),

tasks AS (
  SELECT rank, step, op_id, 'meeting' AS kind, kind AS name, group_key, start_ns, duration_ns FROM operators
  UNION ALL BY NAME
  SELECT rank, step, 'kernel' AS kind, (pause_ns * busy_share)::BIGINT AS duration_ns, start_ns - (pause_ns * busy_share)::BIGINT AS start_ns
  FROM operators
  JOIN busy_shares USING (rank)
  WHERE pause_ns > 0
  UNION ALL BY NAME
  SELECT rank, step, 'kernel' AS kind, arrival_ns - computing_ns AS start_ns, computing_ns AS duration_ns, true AS is_whole_step
  FROM bare_steps
  UNION ALL BY NAME
  SELECT rank, step, 'meeting' AS kind, arrival_ns AS start_ns, exposed_communication_ns AS duration_ns, true AS is_whole_step
  FROM bare_steps
  WHERE exposed_communication_ns > 0
)

SELECT
  rank, step, op_id::BIGINT AS op_id, kind::VARCHAR AS kind, name::VARCHAR AS name, group_key, start_ns, duration_ns,
  coalesce(is_whole_step, false)::BOOLEAN AS is_whole_step
FROM tasks
