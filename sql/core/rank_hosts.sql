-- The machine that each rank ran on, as far as it can be believed.
-- Grain: rank
--
-- A host's name often comes from a folder's, which the user may have chosen. It is dropped where two ranks of that name
-- have one device, or talk over RDMA while other ranks of that name have a link within the host.
WITH hosts AS (
  SELECT rank, host, host_id, device FROM ranks WHERE host IS NOT NULL AND is_host_guessed IS NOT false
),

shared_devices AS (
  SELECT host FROM hosts WHERE device IS NOT NULL GROUP BY host, host_id, device HAVING count(*) > 1
),

far_links AS (
  SELECT src.host
  FROM (SELECT DISTINCT src_rank, dst_rank, transport FROM communication_matrix WHERE src_rank <> dst_rank)
  JOIN hosts AS src ON src.rank = src_rank
  JOIN hosts AS dst ON dst.rank = dst_rank AND dst.host = src.host
  WHERE src.host_id IS NULL
  GROUP BY src.host
  HAVING bool_or(transport = 'RDMA') AND bool_or(transport <> 'RDMA')
)

SELECT
  rank,
  if(is_host_guessed IS NOT false AND host IN (FROM shared_devices UNION FROM far_links), NULL, host)::VARCHAR AS host,  -- NULL where it is not named, or the name is refuted.
  device
FROM ranks
ORDER BY rank
