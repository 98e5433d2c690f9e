-- When each step of a profile ran on the host, which is where memory is allocated. Without a trace, the device's stands in.
-- Scope: rank
-- Needs: memory_samples or memory_blocks
SELECT rank, step, start_ns, end_ns FROM steps
UNION ALL
SELECT rank, step, start_ns, end_ns FROM _step_windows ANTI JOIN steps USING (rank) WHERE step IS NOT NULL
