-- Ranks at fault. Empty for a healthy job. `fault_tests` has the margin of every rank.
-- Grain: rank
-- Needs: _rank_faults
--
-- A rank with several faults is listed under the one that takes most of its time; `lost_ns` is for all of them.
WITH waiters AS (
  SELECT root_rank AS rank, count(DISTINCT wait_chain.rank) AS waiters FROM wait_chain WHERE wait_chain.rank <> root_rank GROUP BY ALL
)

SELECT
  rank,
  cause::VARCHAR AS cause,  -- compute, host or link; or the cause that a model of your own gives.
  lost_ns::BIGINT AS lost_ns,  -- How much sooner the capture would have ended had this rank been normal; NULL if withheld.
  message_key,
  message_args,
  render(message_key, message_args)::VARCHAR AS evidence,  -- Why it is named, in English.
  detail::VARCHAR AS detail,  -- kernels, some_kernels, clock or device_class; a cause of `idle_gaps`, or unknown; link or links.
  culprit::VARCHAR AS culprit,  -- The operator type or host call that grew most.
  faults.excess_ns::BIGINT AS excess_ns,  -- Its own extra time, whether or not the job had to wait for it.
  steps::BIGINT[] AS steps,  -- The steps in which it held.
  peers::BIGINT AS peers,  -- Ranks doing the same work that it was compared with.
  coalesce(waiters, 0)::BIGINT AS waiters  -- Ranks whose waiting leads back to it.
FROM _rank_faults AS faults
LEFT JOIN (SELECT rank, max(peers) AS peers FROM rank_steps GROUP BY rank) USING (rank)
LEFT JOIN waiters USING (rank)
LEFT JOIN what_if ON suspect = 'rank' AND subject = rank::VARCHAR
ORDER BY lost_ns DESC NULLS LAST, rank
