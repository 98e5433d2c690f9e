figures:
  - id: memory_changes
    chart: ranking
    y: name
    values: [base_bytes, new_bytes]
    choose: [section]
    translate: [section, detail]
    capture: capture_memory
    sql: |
      SELECT section, name, detail, base AS base_bytes, new AS new_bytes, change AS change_bytes
      FROM compare_items WHERE unit = 'bytes'
      QUALIFY row_number() OVER (PARTITION BY section ORDER BY abs(change) DESC NULLS LAST, name, detail) <= 10
      ORDER BY section DESC, abs(change) DESC NULLS LAST, name
