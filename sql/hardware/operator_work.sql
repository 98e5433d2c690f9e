-- FLOPs, bytes and MFU of compute kernels, by rank, step and shape. FLOPs come from the shapes alone.
-- Scope: rank
-- Grain: rank, step, op_type, core, hf32, input_shapes, input_types, input_formats, output_shapes, output_types
-- Needs: kernels
--
-- A product of M x K and K x N gives M x N, so K follows from the three sizes however they are transposed or tiled.
-- Attention is two such products, and five in its backward pass; the 2048 x 2048 mask means causal, which skips half.
-- With other numbers of queries than keys, what it skips depends on a mode that the shapes do not show: NULL.
-- A convolution counts its channels as stored, padding included. Packed sequences (TND) hide their lengths: NULL.
-- A GPU kernel has the inputs of its operator, and all the kernels of one operator are one call.
--
-- Shapes overstate the traffic of a kernel that picks from a table or a cache. It is known by its name, or by a
-- bandwidth that not even L2 has.
WITH grouped AS (
  SELECT
    * EXCLUDE (output_formats, total_ns, kernels, launch_ns), any_value(output_formats) AS output_formats, sum(total_ns) AS total_ns,
    coalesce(nullif(count(launch_ns), 0), sum(kernels))::BIGINT AS calls
  FROM (
    SELECT
      rank, step, op_type, core, hf32, input_shapes, input_types, input_formats, output_shapes, output_types,
      if(starts_with(op_type, 'aten::'), launch_ns, NULL) AS launch_ns,
      any_value(output_formats) AS output_formats, sum(duration_ns) AS total_ns, count(*) AS kernels
    FROM kernels
    WHERE NOT is_communication AND op_type IS NOT NULL
    GROUP BY ALL
  )
  GROUP BY ALL
),

tensors AS (
  SELECT
    *,
    tensor_shapes(input_shapes) AS ins,
    tensor_shapes(output_shapes) AS outs,
    string_split(input_formats, ';') AS formats
  FROM (
    SELECT op_type, input_shapes, input_types, input_formats, output_shapes, output_types,
      any_value(output_formats) AS output_formats
    FROM grouped
    GROUP BY ALL
  )
),

operands AS (
  SELECT
    *,
    ins[1] AS a,
    ins[2] AS b,
    outs[1] AS c,
    list_transform(ins || outs, lambda shape: if(list_count(shape) = len(shape), coalesce(list_product(shape), 0), NULL)) AS sizes,
    if(input_types IS NULL, [], string_split(input_types, ';')) || string_split(output_types, ';') AS types,
    coalesce(formats[1] LIKE '%NZ%', false) AS is_a_tiled,
    coalesce(formats[2] LIKE '%NZ%', false) AS is_b_tiled,
    coalesce(output_formats LIKE '%NZ%', false) AS is_c_tiled,
    -- A tiled tensor is padded, so the others count as padded too.
    if(is_a_tiled OR is_b_tiled OR is_c_tiled, 16, 1) AS tile,
    -- Attention's softmax statistics are batch x heads x queries x 8.
    list_filter(outs || ins[4:], lambda shape: len(shape) = 4 AND shape[4] = 8)[1] AS softmax,
    if(op_type LIKE '%Backprop%', ins[3], outs[1]) AS image,
    if(op_type LIKE '%Backprop%', formats[3], output_formats) AS image_format
  FROM tensors
),

depths AS (
  SELECT
    *,
    sqrt(matrix_size(a, is_a_tiled, tile) * matrix_size(b, is_b_tiled, tile) / nullif(matrix_size(c, is_c_tiled, tile), 0)) AS rough_depth,
    CASE WHEN NOT is_a_tiled THEN a[-2:] WHEN NOT is_b_tiled THEN b[-2:] END AS plain_sides,
    CASE
      WHEN len(a) = 4 AND softmax[2:3] = a[2:3] THEN b[3]
      WHEN len(a) = 4 AND softmax[3] = a[2] THEN b[2]
      WHEN len(a) = 3 AND coalesce([softmax[3], softmax[1]] = a[1:2] AND softmax IS NOT NULL, false) THEN b[1]
      WHEN len(a) = 3 AND softmax[3] = a[2] THEN b[2]
      WHEN len(a) = 3 AND softmax IS NULL AND a[2] = 1 THEN b[1]
      WHEN len(a) = 3 AND softmax IS NULL AND a[1] = 1 THEN b[2]
    END AS keys,
    coalesce(softmax[3], a[1] * a[2]) AS queries,
    sizes[len(ins) + 1] AS c_size
  FROM operands
),

work AS (
  SELECT
    op_type, input_shapes, input_types, input_formats, output_shapes, output_types,
    CASE
      WHEN op_type IN ('aten::mm', 'aten::bmm') THEN 2 * list_product(a) * b[-1]
      WHEN op_type IN ('aten::addmm', 'aten::baddbmm') THEN 2 * list_product(b) * ins[3][-1]
      WHEN list_count(sizes) < len(sizes) THEN NULL
      WHEN regexp_full_match(op_type, '(?i)(Weight)?(Quant)?(Batch)?(MatMul|Gemm)(V\d|Common)?') THEN 2 * c_size * CASE
        WHEN plain_sides IS NULL THEN round(rough_depth)
        WHEN abs(plain_sides[1] - rough_depth) < abs(plain_sides[-1] - rough_depth) THEN plain_sides[1]
        ELSE plain_sides[-1]
      END
      WHEN regexp_full_match(op_type, '(?i)GroupedMatmul(V\d|Add)?') THEN CASE
        WHEN len(c) = 3 AND len(a) = 2 AND len(b) = 2 THEN 2 * c[2] * c[3] * round(rough_depth)
        WHEN len(c) = 2 AND len(a) = 2 AND a[1] = c[1] AND op_type NOT ILIKE '%Add'
          THEN 2 * list_sum(list_transform(outs, lambda shape, i: sizes[i] * shape[2]))
      END
      WHEN op_type IN ('FlashAttentionScore', 'FlashAttentionScoreGrad') THEN
        2 * sizes[1] * keys * CASE WHEN list_contains(ins[4:], [2048, 2048]::DOUBLE[]) IS NOT true THEN 1 WHEN queries = keys THEN 0.5 END
        * if(op_type LIKE '%Grad', 3 + 2 * sizes[3] / nullif(sizes[2], 0), 1 + sizes[3] / nullif(sizes[2], 0))
      WHEN op_type IN ('Conv2D', 'Conv2DBackpropInput', 'Conv2DBackpropFilter') THEN
        2 * image[1] * image[3] * if(image_format LIKE 'NHWC%', image[2], image[4])
        * if(op_type LIKE '%Filter', c_size, sizes[2])
    END AS flops,
    list_transform(sizes, lambda size, i: if(size = 0, 0, size * element_bytes(types[i]))) AS tensor_bytes,
    if(list_count(tensor_bytes) = len(tensor_bytes), list_sum(tensor_bytes), NULL) AS bytes,
    upper(coalesce(split_part(input_types, ';', 1), types[1])) AS first_type
  FROM depths
),

rated AS (
  SELECT
    grouped.*, flops, bytes,
    CASE
      WHEN flops IS NULL THEN NULL
      WHEN regexp_matches(first_type, 'F(LOAT|P)?16|HALF') THEN peak_tflops
      WHEN first_type LIKE '%INT8' THEN 2 * peak_tflops
      WHEN regexp_matches(first_type, 'FLOAT(32)?$') AND hf32 IS NOT true THEN fp32_tflops
    END AS peak,
    flops * calls / nullif(total_ns, 0) / 1000 AS tflops,
    NOT regexp_matches(grouped.op_type, '(?i)gather|embedding|index|slice|scatter|strided|cache|paged|(infer|incre).*attention')
      AND bytes * calls <= total_ns * coalesce(l2_gb_per_s, (SELECT max(l2_gb_per_s) FROM known_chips())) AS moves_its_bytes
  FROM grouped
  JOIN work ON work.op_type = grouped.op_type
    AND work.input_shapes IS NOT DISTINCT FROM grouped.input_shapes
    AND work.input_types IS NOT DISTINCT FROM grouped.input_types
    AND work.input_formats IS NOT DISTINCT FROM grouped.input_formats
    AND work.output_shapes IS NOT DISTINCT FROM grouped.output_shapes
    AND work.output_types IS NOT DISTINCT FROM grouped.output_types
  LEFT JOIN chips USING (rank)
)

SELECT
  rank, step, op_type, core, hf32, input_shapes, input_types, input_formats, output_shapes, output_types, calls, total_ns,
  flops::DOUBLE AS flops,  -- Of one call, for products, attention and convolutions; NULL for all else.
  TRY_CAST(bytes AS BIGINT) AS bytes,  -- Size of one call's inputs and outputs.
  moves_its_bytes::BOOLEAN AS moves_its_bytes,  -- False if it touches only part of them, as a gather or a kernel on a cache does.
  tflops::DOUBLE AS tflops,  -- Reached while it ran.
  peak::DOUBLE AS peak_tflops,  -- The chip's peak for its data type; NULL where that is not known, as for HF32.
  (tflops / peak)::DOUBLE AS mfu  -- Share of that peak.
FROM rated
ORDER BY rank, step, total_ns DESC
