-- Each test that each rank was put to, and by what margin it passed or failed.
-- Grain: rank, test
-- Needs: faults
WITH tests AS (
  SELECT rank, regexp_replace(model, '^_?(fault_)?', '') AS test, cause, measured, threshold, unit, excuse
  FROM faults
  QUALIFY row_number() OVER (PARTITION BY rank, model ORDER BY measured - threshold DESC) = 1
)

SELECT
  rank,
  test::VARCHAR AS test,  -- slow_device, slow_host, slow_link, or a model of your own.
  cause::VARCHAR AS cause,  -- What it would be named for.
  measured::DOUBLE AS measured,  -- Its excess over its peers: over all steps, or in its worst.
  threshold::DOUBLE AS threshold,  -- The excess from which it fails, given the job's noise and its numbers of ranks and steps.
  unit::VARCHAR AS unit,  -- Of both: share or ns.
  (measured / nullif(threshold, 0))::DOUBLE AS margin,  -- Above 1, it is over the threshold.
  excuse::VARCHAR AS excuse,  -- Why a rank over the threshold is not at fault: chance, hidden, more_work, network or small.
  ((rank, test) IN (SELECT (rank, test) FROM _found_faults))::BOOLEAN AS is_at_fault  -- It is in `slow_ranks` for this.
FROM tests
ORDER BY margin DESC NULLS LAST, rank, test
