-- The size of one element, for the spellings of kernels and of communication alike; NULL for an unknown type.
CREATE MACRO element_bytes(data_type) AS CASE
  WHEN upper(data_type) IN ('FLOAT', 'DT_FLOAT') THEN 4
  WHEN upper(data_type) IN ('DOUBLE', 'DT_DOUBLE') THEN 8
  WHEN upper(data_type) IN ('BOOL', 'DT_BOOL') THEN 1
  ELSE TRY_CAST(regexp_extract(data_type, '\d+') AS INTEGER) / 8
END
