choose: [job]
figures:
  - id: trend
    chart: bars
    x: run
    values: [computing_ns, exposed_communication_ns, idle_ns]
    stacked: true
    translate: [verdict]
    sql: |
      SELECT job, run, verdict, rank_count, step_ns, change, computing_ns, exposed_communication_ns, idle_ns
      FROM job_trends
      ORDER BY count(*) OVER (PARTITION BY job) = 1, max(captured_ns) OVER (PARTITION BY job) DESC, job, captured_ns, length(run), run

  - id: operator_trend
    chart: lines
    x: run
    series: op_type
    values: [per_step_ns]
    sql: |
      WITH weighed AS (SELECT *, sum(per_step_ns) OVER (PARTITION BY job, op_type) AS weight FROM (SELECT * EXCLUDE (job) FROM operator_trends) JOIN (SELECT run, job FROM job_trends) USING (run))
      SELECT job, run, op_type, per_step_ns, change FROM weighed
      QUALIFY dense_rank() OVER (PARTITION BY job ORDER BY weight DESC, op_type) <= 6
      ORDER BY job, captured_ns, length(run), run, weight DESC
