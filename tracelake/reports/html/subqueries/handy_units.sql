FROM (VALUES ('bytes', 'GB', 1e9), ('bytes/s', 'GB/s', 1e9), ('share', '%', 0.01), ('ns', 'µs', 1e3)) AS units(unit, handy, scale)
