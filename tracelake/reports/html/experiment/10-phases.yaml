figures:
  - id: phase_chart
    chart: timeline
    y: lane
    series: phase
    translate: [phase]
    sql: |
      SELECT
        -- Roles take turns on the same ranks, but each replica numbers its own.
        if(starts_with(role, 'agent_loop'), replace(role, 'agent_loop_rollout_', '') || ' ', '') || 'rank ' || phase_ranks.rank AS lane,
        phase, start_ns - min(start_ns) OVER () AS start_ns, end_ns - start_ns AS duration_ns, computing_ns, communication_ns
      FROM phase_ranks WHERE experiment = $experiment
      ORDER BY starts_with(role, 'agent_loop') IS NOT true, if(starts_with(role, 'agent_loop'), role, ''), phase_ranks.rank, 3

  - id: phase_list
    translate: [phase, cause]
    sql: |
      SELECT phase, duration_ns, share, gap_ns AS phase_gap_ns, tail_ns, rank_count, slow_rank AS phase_slow_rank, excess_ns, cause,
        coalesce(slow_run, last_run, runs[1]) AS run, cause IS NOT NULL AS is_marked
      FROM experiment_phases WHERE experiment = $experiment ORDER BY position
