-- The instant that the trace calls 0.
SELECT min(aligned_ns) AS origin_ns, count(*) AS slices FROM slices
