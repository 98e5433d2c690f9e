-- Operators that go through the compiler at run time. It is judged by its time, however few the calls.
-- Needs: _host_topics
-- Feeds: claims
SELECT
  rank, subject, budget, calls, total_ns, saved_ns, [topic]::VARCHAR[] AS activities, source,
  'advice_compiling' AS message_key, 'fix_compiling'::VARCHAR AS action_key,
  (total_ns >= getvariable('advice_medium_share') * rank_ns)::BOOLEAN AS is_always
FROM _host_topics
JOIN (SELECT rank, total_ns AS rank_ns FROM _rank_budgets) USING (rank)
WHERE topic = 'compiling'
