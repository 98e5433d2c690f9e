figures:
  - id: launch_changes
    values: [launch_change_ns]
    sql: SELECT kernel, base_ns, new_ns, change_ns AS launch_change_ns, change, base_mhz, new_mhz FROM launches

  - id: pipe_changes
    chart: ranking
    y: name
    values: [base_ns, new_ns]
    choose: [kernel]
    sql: |
      SELECT kernel, name, base AS base_ns, new AS new_ns, change AS launch_change_ns
      FROM pipes WHERE unit = 'ns' AND greatest(base, new) > 0 ORDER BY greatest(base, new) DESC, kernel, name

  - id: path_changes
    chart: ranking
    y: name
    values: [base_bytes, new_bytes]
    choose: [kernel]
    sql: |
      SELECT kernel, name, base AS base_bytes, new AS new_bytes, change AS change_bytes
      FROM paths WHERE unit = 'bytes' AND greatest(base, new) > 0 ORDER BY greatest(base, new) DESC, kernel, name

  - id: core_changes
    translate: [detail]
    sql: |
      SELECT kernel, name, detail, base AS base_share, new AS new_share
      FROM (FROM cache UNION ALL FROM cores) WHERE unit = 'share' ORDER BY kernel, detail, name
