-- What bounds each profiled launch. The roofline calls scalar work latency, which a kernel's writer needs told apart.
-- Grain: launch
-- Needs: operator_profiles
SELECT
  launch,
  if(min(bound) = 'latency' AND bool_or(busiest_pipe = 'scalar' AND pipe_share >= getvariable('good_score')), 'scalar', min(bound))::VARCHAR AS bound,
  max(roof_share)::DOUBLE AS roof_share
FROM roofline
WHERE launch IS NOT NULL
GROUP BY launch
