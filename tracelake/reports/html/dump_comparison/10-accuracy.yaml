figures:
  - id: first_divergence
    needs: [first_divergence]
    sql: SELECT step, rank, name, slot, module, source, code FROM first_divergence

  - id: differing_tensors
    needs: [tensor_differences]
    limit: 2000
    sql: |
      -- As text, so that NaN and infinity show.
      SELECT step, rank, name, slot, printf('%.7g', base_norm) AS base_norm, printf('%.7g', norm) AS norm,
        printf('%.2g', scaled_error) AS scaled_error, cosine
      FROM tensor_differences WHERE differs
      ORDER BY step, position, rank, role = 'output', slot
