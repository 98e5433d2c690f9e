-- The chosen steps of the 16 most suspect ranks, the steps in which ranks are at fault, and the same steps of their peers.
WITH chosen AS (
  SELECT unnest(list_prepend(rank, peers)) AS rank, job_step FROM pairings
  WHERE if(
    place <= greatest(16, len($asked_ranks)),
    step IS NULL OR step IN (SELECT step FROM shown_steps) OR (is_accused AND step_place <= 12),
    is_at_fault AND step_place = 1 AND place <= 128
  )
)
FROM pairings SEMI JOIN chosen ON chosen.rank = pairings.rank AND chosen.job_step IS NOT DISTINCT FROM pairings.job_step
