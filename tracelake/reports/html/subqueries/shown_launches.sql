SELECT launch, duration_ns, launch || ': ' || coalesce(op_name, '') AS profile
FROM operator_profiles ORDER BY duration_ns DESC NULLS LAST, launch LIMIT 40
