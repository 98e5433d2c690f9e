choose: [section]
figures:
  - id: time_changes
    chart: ranking
    y: name
    values: [base_ns, new_ns]
    translate: [section]
    sql: |
      SELECT section, concat_ws(' · ', name, detail) AS name, base AS base_ns, new AS new_ns, change AS change_ns
      FROM compare_items WHERE unit = 'ns'
      QUALIFY row_number() OVER (PARTITION BY section ORDER BY abs(change) DESC NULLS LAST, name, detail) <= 10
      ORDER BY section <> 'kernels', section, abs(change) DESC NULLS LAST, name

  - id: time_items
    translate: [section, presence]
    values: [change_ns]
    sql: |
      SELECT section, name, detail, base AS base_ns, new AS new_ns, change AS change_ns, ratio - 1 AS change,
        base_calls, new_calls, nullif(presence, 'both') AS presence
      FROM compare_items WHERE unit = 'ns'
      QUALIFY row_number() OVER (PARTITION BY section ORDER BY abs(compare_items.change) DESC NULLS LAST, name, detail) <= 1000
      ORDER BY section, abs(change_ns) DESC NULLS LAST, name, detail
