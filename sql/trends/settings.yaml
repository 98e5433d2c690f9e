job:
  default: null
  doc: The job that a run is a capture of, for trends. By default, the run's name without its trailing numbers and dates.
regression_share:
  default: 0.05
  doc: How much slower than its job's earlier runs a step must be to count as a regression.
