-- The size of tensors from their shapes and types, scalars aside; NULL if a size or type is unknown.
CREATE MACRO tensor_bytes(shapes, types) AS list_reduce(
  list_transform(tensor_shapes(shapes), lambda shape, i: CASE
    WHEN len(shape) = 0 THEN 0
    WHEN list_count(shape) = len(shape) THEN list_product(shape) * element_bytes(string_split(types, ';')[i])
  END),
  lambda total, size: total + size
)
