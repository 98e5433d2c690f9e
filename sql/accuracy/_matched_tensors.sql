-- The tensors and scalars of matched calls, side by side. One that only one run has is NULL in the other.
-- Scope: pair
WITH calls AS (
  FROM _matched_calls WHERE name IS NOT NULL AND base_name IS NOT NULL
),

now AS (
  SELECT tensors.*, name, base_name, module FROM new.probe_tensors AS tensors JOIN calls USING (rank, step, position)
),

old AS (
  SELECT tensors.* REPLACE (calls.rank AS rank, calls.step AS step, calls.position AS position), name, base_name, module
  FROM base.probe_tensors AS tensors
  JOIN calls ON tensors.rank = base_rank AND tensors.step = base_step AND tensors.position = base_position
)

SELECT
  rank,
  step,
  position::BIGINT AS position,
  name::VARCHAR AS name,
  base_name::VARCHAR AS base_name,
  coalesce(now.module, old.module)::VARCHAR AS module,
  slot::VARCHAR AS slot,
  role::VARCHAR AS role,
  (now.is_placeholder IS true OR old.is_placeholder IS true)::BOOLEAN AS is_placeholder,
  now.dtype::VARCHAR AS dtype,
  old.dtype::VARCHAR AS base_dtype,
  now.shape::BIGINT[] AS shape,
  old.shape::BIGINT[] AS base_shape,
  now.max::DOUBLE AS max,
  old.max::DOUBLE AS base_max,
  now.min::DOUBLE AS min,
  old.min::DOUBLE AS base_min,
  now.mean::DOUBLE AS mean,
  old.mean::DOUBLE AS base_mean,
  now.norm::DOUBLE AS norm,
  old.norm::DOUBLE AS base_norm,
  now.value::VARCHAR AS value,
  old.value::VARCHAR AS base_value,
  now.values_key::VARCHAR AS values_key,
  old.values_key::VARCHAR AS base_values_key,
  (now.checksum = old.checksum)::BOOLEAN AS has_same_checksum,
  (now.requires_grad = old.requires_grad)::BOOLEAN AS has_same_requires_grad
FROM now
FULL JOIN old USING (rank, step, position, name, base_name, slot, role)
