-- Feeds: claims
SELECT
  rank, 'Products' AS subject, 'computing' AS budget, calls, total_ns, total_ns AS gain_ns,
  'advice_own' AS message_key, 'fix_own' AS action_key,
  json_object('message', 'Products are slow.', 'action', 'Make them quick.')::VARCHAR AS message_args
FROM operators_by_rank
WHERE op_type = 'MatMulV3'
