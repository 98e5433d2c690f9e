-- How closely the unchanged replay reproduces the capture. Empty where there is nothing to replay.
-- Needs: _replays
SELECT
  captured_ns::BIGINT AS captured_ns,  -- From the first rank's start to the last rank's end, on aligned clocks.
  replayed_ns::BIGINT AS replayed_ns,  -- The same in the replay.
  error::DOUBLE AS error,  -- The most by which a rank's replayed end misses its recorded one, as a share of the capture.
  matched_share::DOUBLE AS matched_share,  -- Of the communication time among captured ranks, the share found on all members.
  (error <= getvariable('replay_error_limit') AND coalesce(matched_share, 1) >= 0.5)::BOOLEAN AS is_trusted  -- Else estimates are withheld.
FROM _replays
WHERE suspect = 'ideal'
