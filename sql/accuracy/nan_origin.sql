-- Where the first NaN or infinity arose in an msProbe dump. Several rows if it arose on several ranks at once.
-- Grain: rank
-- Needs: _nan_signs
--
-- It is also empty where the NaN may have come from a part of the dump that is missing; `accuracy_remarks` then says so.
SELECT
  rank,
  step,  -- Training step, from 0.
  name::VARCHAR AS name,  -- The call.
  module::VARCHAR AS module,  -- Path of the module that it is or runs in; NULL at level L1.
  slot::VARCHAR AS slot,  -- The tensor within the call.
  kind::VARCHAR AS kind,  -- nan or infinity.
  cause::VARCHAR AS cause,  -- output or communication if the call made it; input or parameter if it came from code that was not dumped.
  source::VARCHAR AS source,  -- File and line.
  code::VARCHAR AS code  -- The text of that line.
FROM _nan_signs
WHERE is_origin
ORDER BY rank
