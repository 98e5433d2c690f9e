-- Ranks at fault. Empty for a healthy job.
-- Grain: rank
--
-- A rank is compared only with those that ran the same operators equally often.
WITH work AS (
  SELECT rank, sum(hash(op_type, calls)) AS signature, sum(total_ns) AS total_ns FROM operators_by_rank GROUP BY rank
),

compared AS (
  SELECT *, median(total_ns) OVER (PARTITION BY signature ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) AS normal_ns
  FROM work
)

SELECT
  rank,
  'compute'::VARCHAR AS cause,  -- compute, host or link.
  (total_ns - normal_ns)::BIGINT AS lost_ns,  -- How much sooner the capture would have ended had this rank been normal.
  'slower_kernels' AS message_key,
  json_object('rank', rank, 'excess', total_ns / normal_ns - 1) AS message_args,
  render(message_key, message_args)::VARCHAR AS evidence  -- Why it is named, in English.
FROM compared
WHERE total_ns > 1.05 * normal_ns
ORDER BY lost_ns DESC
