-- What the execution graph rests on, and how closely it reproduces the capture. Empty where there is nothing to replay.
-- Needs: _replays
--
-- An unchanged replay keeps recorded times, so a small error shows only that the ranks fit together.
WITH matches AS (
  SELECT sum(duration_ns) FILTER (is_whole) / nullif(sum(duration_ns), 0) AS matched_share, bool_or(is_whole) AS has_whole
  FROM _meetings
  WHERE NOT lacks_members AND collective_id IS NOT NULL AND (SELECT count(*) FROM _graph_ranks) > 1
)

SELECT
  captured_ns::BIGINT AS captured_ns,  -- From the first rank's start to the last rank's end, on aligned clocks.
  replayed_ns::BIGINT AS replayed_ns,  -- The same in the replay.
  error::DOUBLE AS error,  -- The most by which a rank's replayed end misses its recorded one, as a share of the capture.
  if(has_whole IS NULL, NULL, coalesce(matched_share, 0))::DOUBLE AS matched_share,  -- Of the communication time among captured ranks, the share found on all members.
  (
    error <= getvariable('replay_error_limit') AND (has_whole IS NULL OR coalesce(matched_share, 0) >= getvariable('_least_matched_share'))
    AND NOT EXISTS (FROM _unrecorded_graphs)
  )::BOOLEAN AS is_trusted,  -- Else estimates are withheld.
  (SELECT count_if(has_host) FROM _graph_ranks)::BIGINT AS ranks_with_host,  -- Ranks whose launches were recorded. The others' gaps keep their length.
  (SELECT count_if(NOT has_kernels) FROM _graph_ranks)::BIGINT AS ranks_without_kernels,  -- Ranks known only from summaries.
  (SELECT count(*) FROM _stream_waits WHERE basis = 'recorded')::BIGINT AS recorded_stream_waits,  -- Waits between streams that the dump names.
  (SELECT count(*) FROM _stream_waits JOIN _graph_ranks USING (rank) WHERE basis IN ('inferred', 'likely') AND has_kernels)::BIGINT AS inferred_stream_waits,  -- Those inferred from times and the order of launches.
  (SELECT count_if(is_recorded) FROM _host_waits)::BIGINT AS recorded_host_waits,  -- Synchronisations and blocking copies.
  (SELECT count_if(NOT is_recorded) FROM _host_waits)::BIGINT AS inferred_host_waits,  -- Waits of a host that no call names.
  (
    SELECT list(DISTINCT name ORDER BY name) FROM _meeting_kernels
  )::VARCHAR[] AS meeting_kernels  -- The kernels and host barriers in which ranks meet.
FROM _replays, matches
WHERE suspect = 'ideal'
