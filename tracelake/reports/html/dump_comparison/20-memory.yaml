figures:
  - id: pool_changes
    needs: [memory_changes]
    sql: |
      SELECT rank, pool, base_peak_bytes AS base_bytes, new_peak_bytes AS new_bytes, peak_change_bytes AS change_bytes
      FROM memory_changes

  - id: leaked_blocks
    needs: [leaked_blocks]
    limit: 2000
    sql: SELECT rank, pool, event_id, bytes AS exact_size, operator, owner, stack FROM leaked_blocks

  - id: operator_memory_changes
    needs: [memory_operator_changes]
    limit: 2000
    sql: SELECT rank, pool, operator, base_bytes, new_bytes, change_bytes FROM memory_operator_changes
