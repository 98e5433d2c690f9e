figures:
  - id: fleet_suspects
    sql: |
      SELECT host, device, peer_host || ' ' || peer_device AS peer_end, cause, excess AS change, runs, runs_at_fault, began_run, last_sound_run,
        true AS is_marked
      FROM (FROM host_history UNION ALL BY NAME FROM device_history UNION ALL BY NAME FROM link_history)
      WHERE is_suspect
      ORDER BY named_runs = 0, excess DESC NULLS LAST, named_runs DESC, host, device NULLS FIRST

  - id: fleet_regressions
    translate: [verdict]
    limit: 1000
    sql: |
      SELECT run, baseline_run, baseline_ns, step_ns, change, verdict, op_type, ended_run, array_to_string(differences, '; ') AS differences,
        ended_run IS NULL AS is_marked
      FROM regressions
      WHERE run = began_run
      ORDER BY ended_run IS NOT NULL, change DESC, run

  - id: fleet_unusual
    limit: 1000
    sql: |
      SELECT run, op_type, excess AS change, software, earlier_software FROM slower_than_usual ORDER BY lost_share DESC, run
