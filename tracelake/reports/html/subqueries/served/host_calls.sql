-- The framework's calls and CANN's, each with its place on the timeline.
SELECT *, start_ns + duration_ns AS end_ns, 'figure-drill_tracks?span=' || concat_ws(',', rank, 'call', start_ns - $zero_ns, duration_ns) AS leads_to
FROM (
  SELECT rank, thread, kind, name, start_ns, duration_ns, input_shapes, call_stack, queue_id FROM framework_calls
  UNION ALL BY NAME
  SELECT rank, thread, level AS kind, name, start_ns, duration_ns, connection_id FROM api_calls
)
WHERE rank = $rank
