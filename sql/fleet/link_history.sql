-- What all runs say of each link between two devices, whichever way it was used.
-- Scope: query
-- Grain: host, device, peer_host, peer_device
-- Needs: _placements
WITH links AS (
  SELECT
    src.run, src.place, src.series, 'link' AS cause, NULL::DOUBLE AS log_excess,
    list_sort([src.rank, dst.rank]) AS rank,
    list_sort([{'host': src.host, 'device': src.device}, {'host': dst.host, 'device': dst.device}]) AS subject,
    bool_or(coalesce(dst.rank IN src.slow_peers, false)) AS is_at_fault
  FROM (SELECT *, unnest(peers) AS peer FROM _placements) AS src
  JOIN _placements AS dst ON dst.run = src.run AND dst.rank = peer
  WHERE src.device + dst.device IS NOT NULL
  GROUP BY ALL
),

placed AS (SELECT *, [subject[1].host, subject[2].host] AS host, if(is_at_fault, 'inf', '-inf')::DOUBLE AS evidence FROM links),

signs AS (FROM less_the_jobs_own('placed'))

SELECT
  subject[1].host::VARCHAR AS host,  -- One end's host.
  subject[1].device::BIGINT AS device,
  subject[2].host::VARCHAR AS peer_host,  -- The other end's.
  subject[2].device::BIGINT AS peer_device,  -- The other end's device.
  coalesce(runs, 0)::BIGINT AS runs,  -- Runs in which it could be judged.
  coalesce(runs_at_fault, 0)::BIGINT AS runs_at_fault,  -- Those in which it was in `slow_links`, and the network as a whole was not slow.
  coalesce(is_suspect, false)::BOOLEAN AS is_suspect,  -- Its latest runs together speak against it beyond chance, and the fault does not follow a rank.
  cause::VARCHAR AS cause,  -- link; NULL unless it is suspect, as are the next three.
  began_run, suspect_runs, named_runs, last_sound_run, last_fault_run, last_run
FROM suspicions('signs')
ORDER BY is_suspect DESC, runs_at_fault DESC, subject
