-- A standard deviation from the gaps between neighbours among sorted values; NULL for fewer than four values. Unlike
-- one from deviations, it stays small when the values form two clusters, so that a slow majority cannot widen it.
-- For a normal distribution, the median gap is about 2.2 standard deviations over the number of values.
CREATE MACRO spread_of(median_gap, count) AS if(count >= 4, median_gap * count / 2.2, NULL)
