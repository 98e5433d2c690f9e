-- How far apart two statistics are, in units of `scale`. Infinite if only one is NaN or infinite; NULL if one is unknown.
CREATE MACRO scaled_gap(one, other, scale) AS CASE
  WHEN one = other THEN 0
  WHEN NOT isfinite(one - other) THEN 'inf'::DOUBLE
  ELSE abs(one - other) / coalesce(nullif(scale, 0), greatest(abs(one), abs(other)))
END
