figures:
  - id: first_divergence
    needs: [first_divergence]
    sql: SELECT step, rank, name, slot, module, base_norm, norm, source, code FROM first_divergence

  - id: differing_tensors
    needs: [tensor_differences]
    limit: 2000
    sql: |
      SELECT step, rank, name, slot, base_norm, norm, scaled_error, cosine FROM tensor_differences WHERE differs
      ORDER BY step, position, rank, role = 'output', slot
