-- The steps whose kernels and calls are compared: those of `_side_times` that have kernels, if any has.
-- Scope: pair
SELECT side, rank, step, (weight / sum(weight) OVER (PARTITION BY side))::DOUBLE AS weight
FROM (FROM _side_times QUALIFY has_kernels = bool_or(has_kernels) OVER (PARTITION BY side))
