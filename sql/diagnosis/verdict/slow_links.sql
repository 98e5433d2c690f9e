-- Links that were slower than like links, or than their transport should be, over the steps in which they were.
-- Grain: src_rank, dst_rank, transport, rank
-- Needs: _link_steps
SELECT
  src_rank,
  dst_rank,
  transport,
  suspect::BIGINT AS rank,  -- The rank that it is charged to; NULL where the network as a whole is slow.
  list(DISTINCT step ORDER BY step)::BIGINT[] AS steps,  -- The steps in which it was slow.
  sum(bytes)::BIGINT AS bytes,  -- Moved in those steps.
  (sum(bytes) / sum(transit_ns))::DOUBLE AS gb_per_s,  -- Its bandwidth in them.
  (sum(bytes) / nullif(sum(normal_ns), 0))::DOUBLE AS normal_gb_per_s,  -- That of like links, or the transport's usual one.
  sum(transit_ns - normal_ns)::BIGINT AS excess_ns  -- Extra transit time. `what_if` has what that cost the job.
FROM _link_steps
WHERE is_slow
GROUP BY src_rank, dst_rank, transport, suspect
ORDER BY excess_ns DESC, src_rank, dst_rank
