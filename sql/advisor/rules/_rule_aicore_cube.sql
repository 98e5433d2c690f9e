-- Matrix products that do not keep the cube busy, and whether rows that are no multiple of 512 bytes may be why.
-- Needs: _pipe_claims
-- Feeds: claims
SELECT
  rank, subject, budget, pool, calls, total_ns, saved_ns, message_key, message_args,
  CASE
    WHEN NOT contains(coalesce(input_formats, ''), 'NZ') AND list_bool_or(list_transform(
      tensor_shapes(input_shapes)[:2], lambda shape: shape[-1] * element_bytes(split_part(input_types, ';', 1)) % 512 <> 0
    )) THEN 'fix_matmul_shape'
    WHEN is_bound AND pipe <> 'scalar' THEN 'fix_matmul_bound'
    ELSE 'fix_unbound'
  END::VARCHAR AS action_key
FROM _pipe_claims
WHERE family = 'cube'
