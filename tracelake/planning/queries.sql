-- What planning asks of the one run that it is calibrated on.

-- name: group_sizes
SELECT role, max(len(members)) FROM declared_groups GROUP BY role
-- name: recorded
SELECT DISTINCT key, lower(value) FROM metadata
-- name: declared_stages
SELECT rank, min(list_position(members, rank)) - 1 AS stage FROM declared_groups WHERE role = 'pp' GROUP BY rank
-- name: memory
SELECT rank, max(allocated_bytes) AS allocated_bytes, max(reserved_bytes) AS reserved_bytes
FROM memory_samples WHERE component = 'PTA' GROUP BY rank
-- name: scatters_gradients
SELECT count(*) > 0 FROM kernels JOIN declared_groups USING (rank, group_key) WHERE role LIKE 'dp%' AND name ILIKE '%reduce%scatter%'
-- name: advised_split
SELECT (message_args -> 'split')::BIGINT[] AS split FROM findings WHERE action_key = 'fix_split'
