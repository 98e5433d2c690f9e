-- The profiler's options that were on, and that make each operator slower on the host.
WITH options AS (
  SELECT regexp_extract(key, '(^|\.)(with_stack|with_modules|record_shapes|profile_memory)$', 2) AS option
  FROM metadata
  WHERE lower(value) IN ('true', '1')
  -- A GPU trace does not say which were on, but has Python's calls only with this one.
  UNION SELECT 'with_stack' FROM (FROM _source_lines LIMIT 1)
)

SELECT option::VARCHAR AS option FROM options WHERE option <> ''
