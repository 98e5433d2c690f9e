figures:
  - id: model_performance
    chart: facts
    half: true
    translate: [kernel_verdict, bounding_pipe, tiling]
    needs: [model_performance]
    sql: |
      SELECT verdict AS kernel_verdict, steps_per_s, (SELECT avg(mfu) FROM step_mfu) AS mfu, cube_tflops, vector_tflops,
        bounding_pipe, chip_score AS chip_share, block_use AS block_share, tiling, read_redundancy
      FROM model_performance

  - id: model_pipes
    chart: ranking
    half: true
    y: pipe
    values: [busy_share]
    translate: [pipe]
    needs: [model_performance]
    sql: |
      SELECT * FROM (
        SELECT unnest(['cube', 'vector', 'scalar', 'mte1', 'mte2', 'mte3', 'fixpipe']) AS pipe,
          unnest([cube_share, vector_share, scalar_share, mte1_share, mte2_share, mte3_share, fixpipe_share]) AS busy_share
        FROM model_performance
      ) WHERE busy_share IS NOT NULL ORDER BY busy_share DESC, pipe

  - id: roofline
    chart: roofline
    series: op_type
    choose: [level]
    translate: [level, bound]
    needs: [roofline]
    capture: capture_shapes
    limit: 400
    sql: |
      SELECT if(level = 'memory', 'device_memory', level) AS level, op_type, input_shapes, total_ns, intensity, tflops,
        roof_share, bound, peak_tflops, peak_gb_per_s
      FROM roofline WHERE intensity > 0 AND tflops > 0 ORDER BY total_ns DESC, op_type, input_shapes, launch, 1

  - id: bounds
    values: [roof_share]
    translate: [bound, busiest_pipe]
    needs: [roofline]
    limit: 500
    sql: |
      SELECT op_type, input_shapes, total_ns, bound, roof_share, tflops, gb_per_s, busiest_pipe
      FROM roofline WHERE level = 'memory' ORDER BY total_ns DESC, op_type, input_shapes, launch
