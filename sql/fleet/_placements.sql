-- Each rank of each run that names its machine.
-- Scope: lake
--
-- Machines of one name, such as `ubuntu`, are told apart by their ids. An id that goes by several names tells nothing.
WITH shared_names AS (
  SELECT host, host_id, host || ' (' || host_id || ')' AS own_name
  FROM (SELECT DISTINCT host, host_id FROM _rank_signs WHERE host IS NOT NULL AND host_id IS NOT NULL)
  QUALIFY count(*) OVER (PARTITION BY host) > 1 AND count(*) OVER (PARTITION BY host_id) = 1
)

SELECT
  run, place, series, rank, coalesce(own_name, host)::VARCHAR AS host, is_host_guessed, device, log_excess, tested, failed, peers, slow_peers
FROM _rank_signs
JOIN _run_series USING (run)
LEFT JOIN shared_names USING (host, host_id)
WHERE host IS NOT NULL
