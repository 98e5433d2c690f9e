-- `4,8;;2` as [[4, 8], [], [2]]. A dimension that is unknown or dynamic is NULL.
CREATE MACRO tensor_shapes(shapes) AS list_transform(
  string_split(shapes, ';'),
  lambda shape: list_transform(regexp_extract_all(shape, '[^, "]+'), lambda size: TRY_CAST(size AS UBIGINT)::DOUBLE)
)
