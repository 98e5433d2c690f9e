_rare_shape_calls:
  default: 16
  doc: A shape with fewer calls has its quantiles found by sorting, which can spill. Both ways give the same figures.
