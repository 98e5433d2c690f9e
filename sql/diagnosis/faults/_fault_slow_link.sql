-- Ranks that answer for a link on which a byte takes longer than on like links.
-- Needs: _link_steps
-- Feeds: faults
WITH worst_links AS (
  SELECT rank, count(*) AS link_count, arg_max(slow_links, (excess_ns, -src_rank)) AS worst FROM slow_links GROUP BY rank
),

-- Links work side by side, so a rank loses the time of its worst.
slow_steps AS (
  SELECT suspect AS rank, step, sum(transit_ns - normal_ns) AS excess_ns
  FROM _link_steps
  JOIN worst_links ON worst_links.rank = suspect AND worst.src_rank = src_rank AND worst.dst_rank IS NOT DISTINCT FROM dst_rank AND worst.transport = transport
  GROUP BY ALL
),

tests AS (
  SELECT coalesce(suspect, src_rank) AS rank, arg_max(_link_steps, (suspect IS NOT NULL, excess_share - allowed_share)) AS link
  FROM _link_steps
  GROUP BY ALL
)

SELECT
  rank,
  step,
  'link'::VARCHAR AS cause,
  link.excess_share::DOUBLE AS measured,
  link.allowed_share::DOUBLE AS threshold,
  'share'::VARCHAR AS unit,
  CASE WHEN link.suspect IS NULL AND measured > threshold THEN if(link.is_slow, 'network', 'small') END::VARCHAR AS excuse,
  excess_ns::BIGINT AS excess_ns,
  if(link_count = 1, 'link', 'links')::VARCHAR AS detail,
  if(link_count = 1, 'slow_one_link', 'slow_many_links') AS message_key,
  json_object(
    'count', link_count, 'src', worst.src_rank, 'dst', coalesce(worst.dst_rank::VARCHAR, '?'), 'transport', coalesce(worst.transport, '?'),
    'gb_per_s', round(worst.gb_per_s, 2), 'normal', round(worst.normal_gb_per_s, 2)
  ) AS message_args,
  'fix_link'::VARCHAR AS action_key
FROM tests
LEFT JOIN worst_links USING (rank)
LEFT JOIN slow_steps USING (rank)
