-- What stands out in the system counters: a saturated part, lost packets, or a device unlike its peers.
-- Grain: rank, module, metric, kind
-- Needs: system_summary
--
-- A flag is evidence, not a verdict: a device that waits for a slow peer also looks unlike the rest.
WITH compared AS (
  SELECT *, median(mean) OVER peers AS usual, mad(mean) OVER peers AS spread, count(*) OVER peers AS devices
  FROM system_summary
  WHERE unit IN ('bytes/s', 'share', 'ns') AND NOT regexp_matches(metric, '_(error|drop)_rate$|_(min|max)$')
  WINDOW peers AS (PARTITION BY module, metric, unit)
),

flags(rank, module, metric, kind, message_key, message_args) AS (
  SELECT
    rank, module, metric, 'saturation', 'system_saturated',
    json_object('rank', rank, 'module', module, 'metric', metric, 'time', saturated_share, 'mean', mean_share)
  FROM _system_loads
  WHERE saturated_share >= getvariable('saturation_time_share')
  UNION ALL
  SELECT
    rank, module, metric, 'packet_loss', 'system_packet_loss',
    json_object('rank', rank, 'module', module, 'metric', metric, 'share', coalesce(highest, mean))
  FROM system_summary
  WHERE regexp_matches(metric, '_(error|drop)_rate$') AND coalesce(highest, mean) > getvariable('packet_loss_share')
  UNION ALL
  SELECT
    rank, module, metric, 'unlike_peers',
    CASE unit WHEN 'bytes/s' THEN 'system_unlike_rate' WHEN 'ns' THEN 'system_unlike_time' ELSE 'system_unlike_share' END,
    json_object('rank', rank, 'module', module, 'metric', metric, 'value', mean, 'usual', usual)
  FROM compared
  WHERE devices >= 3
    AND greatest(mean, usual) > getvariable('unlike_peers_ratio') * least(mean, usual)
    -- Beyond the others' scatter, and large enough to matter.
    AND abs(mean - usual) > greatest(6 * spread, CASE unit WHEN 'bytes/s' THEN 1e7 WHEN 'ns' THEN 100 ELSE 0.1 END)
)

SELECT
  rank,
  module::VARCHAR AS module,  -- Part sampled, as in `system_samples`.
  metric::VARCHAR AS metric,  -- What was measured.
  kind::VARCHAR AS kind,  -- saturation, packet_loss or unlike_peers.
  message_key,
  message_args,
  render(message_key, message_args) AS message
FROM flags
ORDER BY rank, module, metric, kind
