-- name: unread_traces needs read_problems
SELECT
  list(rank) AS ranks, sum((message_args ->> 'bytes')::BIGINT) AS bytes,
  list(rank ORDER BY rank) FILTER (rank IN (SELECT rank FROM slow_ranks WHERE cause = 'host')) AS slow_hosts
FROM read_problems
WHERE message_key = 'trace_unread'
HAVING count(*) > 0
