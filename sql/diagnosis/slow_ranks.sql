-- Ranks at fault. Empty for a healthy job.
-- Grain: rank
-- Needs: rank_steps
--
-- A rank with several faults is listed under the one that takes most of its time; `lost_ns` is for all of them.
WITH own AS (
  SELECT
    rank,
    max(peers) AS peers,
    count(*) AS step_count,
    rank IN (SELECT rank FROM step_times WHERE source = 'kernels') AS has_kernels,
    sum(slow_kernels_ns) AS slow_kernels_ns,
    sum(stalled_ns) AS stalled_ns,
    list(step ORDER BY step) FILTER (slow_kernels_ns > 0) AS slow_steps,
    list(step ORDER BY step) FILTER (stalled_ns > 0) AS stalled_steps,
    avg(kernel_ratio) FILTER (slow_kernels_ns > 0) - 1 AS slower,
    avg(mhz) FILTER (slow_kernels_ns > 0) AS mhz,
    avg(normal_mhz) FILTER (slow_kernels_ns > 0) AS normal_mhz
  FROM rank_steps
  GROUP BY rank
),

links AS (
  SELECT
    rank,
    count(*) AS link_count,
    max(excess_ns) AS link_ns,
    arg_max(slow_links, (excess_ns, -src_rank)) AS worst
  FROM slow_links
  GROUP BY rank
),

items AS (
  SELECT parts.rank, part, name, any_value(cause) AS cause, sum(total_ns - coalesce(peer_ns, 0)) AS more_ns, sum(total_ns) AS all_ns
  FROM step_comparison AS parts
  JOIN rank_steps AS cells ON cells.rank = parts.rank AND cells.step IS NOT DISTINCT FROM parts.step
  WHERE is_judged AND if(part = 'operator', slow_kernels_ns > 0 AND name NOT IN (SELECT op_type FROM kernel_kinds WHERE nature = 'meeting'), stalled_ns > 0)
  GROUP BY parts.rank, part, name
),

culprit_items AS (
  SELECT
    rank,
    list(name ORDER BY more_ns DESC, name) FILTER (part = 'operator' AND more_ns > 0.02 * all_ns)[:3] AS operators,
    sum(all_ns) FILTER (part = 'operator' AND more_ns > 0.02 * all_ns) / sum(all_ns) FILTER (part = 'operator') AS slow_share,
    -- Peers may share the stall, and then only its length shows it.
    arg_max(items, more_ns + 0.25 * all_ns) FILTER (part = 'idle' AND name IS NOT NULL AND cause <> 'waiting') AS gap,
    -- Gaps too short to list still show as time in the calls that launch.
    arg_max(items, more_ns) FILTER (part = 'api' AND name NOT ILIKE '%synchroni%') AS api
  FROM items
  GROUP BY rank
),

waiters AS (
  SELECT root_rank AS rank, count(DISTINCT wait_chain.rank) AS waiters FROM wait_chain WHERE wait_chain.rank <> root_rank GROUP BY ALL
),

named AS (
  SELECT
    *,
    greatest(slow_kernels_ns, stalled_ns, link_ns) AS excess_ns,
    CASE excess_ns WHEN slow_kernels_ns THEN 'compute' WHEN stalled_ns THEN 'host' ELSE 'link' END AS fault,
    CASE
      WHEN gap.all_ns > 0.2 * stalled_ns THEN gap.name
      WHEN api.more_ns > 0.5 * stalled_ns THEN api.name
    END AS host_call,
    CASE fault
      WHEN 'compute' THEN CASE WHEN mhz < 0.97 * normal_mhz THEN 'clock' WHEN slow_share < 0.8 THEN 'some_kernels' ELSE 'kernels' END
      WHEN 'host' THEN CASE host_call WHEN gap.name THEN gap.cause WHEN api.name THEN 'launching' ELSE 'unknown' END
      ELSE if(link_count = 1, 'link', 'links')
    END AS detail,
    CASE fault WHEN 'compute' THEN slow_steps WHEN 'host' THEN stalled_steps ELSE worst.steps END AS steps
  FROM own
  LEFT JOIN links USING (rank)
  LEFT JOIN culprit_items USING (rank)
  LEFT JOIN waiters USING (rank)
  WHERE excess_ns > 0
)

SELECT
  rank,
  fault::VARCHAR AS cause,  -- compute, host or link.
  lost_ns::BIGINT AS lost_ns,  -- How much sooner the capture would have ended had this rank been normal; NULL if withheld.
  CASE detail
    WHEN 'clock' THEN 'slow_clock'
    WHEN 'some_kernels' THEN 'slow_some_kernels'
    WHEN 'kernels' THEN if(has_kernels, 'slower_kernels', 'slower_in_summary')
    WHEN 'data_loading' THEN 'stall_data_loading'
    WHEN 'garbage_collection' THEN 'stall_garbage_collection'
    WHEN 'compiling' THEN 'stall_compiling'
    WHEN 'launching' THEN 'stall_launching'
    WHEN 'synchronising' THEN 'stall_synchronising'
    WHEN 'other' THEN 'stall_other'
    WHEN 'unknown' THEN 'stall_unknown'
    WHEN 'link' THEN 'slow_one_link'
    ELSE 'slow_many_links'
  END AS message_key,
  json_merge_patch(
    json_object('rank', rank, 'held', len(steps), 'steps', step_count),
    CASE fault
      WHEN 'compute' THEN json_object('excess', round(slower, 4), 'operators', coalesce(operators, []), 'mhz', round(coalesce(mhz, 0)), 'normal_mhz', round(coalesce(normal_mhz, 0)))
      WHEN 'host' THEN json_object('idle', stalled_ns::BIGINT, 'call', coalesce(host_call, ''))
      ELSE json_object(
        'count', link_count, 'src', worst.src_rank, 'dst', coalesce(worst.dst_rank::VARCHAR, '?'), 'transport', coalesce(worst.transport, '?'),
        'gb_per_s', round(worst.gb_per_s, 2), 'normal', round(worst.normal_gb_per_s, 2)
      )
    END
  ) AS message_args,
  render(message_key, message_args)::VARCHAR AS evidence,  -- Why it is named, in English.
  detail::VARCHAR AS detail,  -- kernels, some_kernels or clock; a cause of `idle_gaps`, or unknown; link or links.
  CASE fault WHEN 'compute' THEN operators[1] WHEN 'host' THEN host_call END::VARCHAR AS culprit,  -- The operator type or host call that grew most.
  named.excess_ns::BIGINT AS excess_ns,  -- Its own extra time, whether or not the job had to wait for it.
  steps::BIGINT[] AS steps,  -- The steps in which it held.
  peers::BIGINT AS peers,  -- Ranks doing the same work that it was compared with.
  coalesce(waiters, 0)::BIGINT AS waiters  -- Ranks whose waiting leads back to it.
FROM named
LEFT JOIN what_if ON suspect = 'rank' AND subject = rank::VARCHAR
ORDER BY lost_ns DESC NULLS LAST, rank
