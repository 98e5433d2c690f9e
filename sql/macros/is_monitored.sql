-- Whether a rank's format is a monitor's. That records only some kernels, so its gaps need not be idle time.
CREATE MACRO is_monitored(format) AS coalesce(format LIKE 'monitor%', false)
