-- The elements of a shape's last two sides, each padded to whole tiles. A tiled shape has four sides for those two.
CREATE MACRO matrix_size(shape, is_tiled, tile) AS if(
  is_tiled, list_product(shape[-4:]), ceil(shape[-1] / tile) * tile * coalesce(ceil(shape[-2] / tile) * tile, 1)
)
