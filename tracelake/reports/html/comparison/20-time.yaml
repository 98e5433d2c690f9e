choose: [section]
figures:
  - id: time_changes
    chart: ranking
    y: name
    values: [base_ns, new_ns]
    translate: [section, name, detail]
    sql: |
      SELECT section, name, detail, base AS base_ns, new AS new_ns, change AS change_ns
      FROM compare_items WHERE unit = 'ns'
      QUALIFY row_number() OVER (PARTITION BY section ORDER BY abs(change) DESC NULLS LAST, name, detail) <= 10
      ORDER BY section <> (SELECT if(first(kind ORDER BY position) = 'communication', 'communication', 'kernels') FROM compare_causes),
        section, abs(change) DESC NULLS LAST, name

  - id: time_items
    translate: [section, name, detail, presence]
    values: [change_ns]
    sql: |
      SELECT section, name, detail, base AS base_ns, new AS new_ns, change AS change_ns, ratio - 1 AS change,
        base_calls, new_calls, nullif(presence, 'both') AS presence
      FROM compare_items WHERE unit = 'ns'
      QUALIFY row_number() OVER (PARTITION BY section ORDER BY abs(compare_items.change) DESC NULLS LAST, name, detail) <= 1000
      ORDER BY section, abs(change_ns) DESC NULLS LAST, name, detail
