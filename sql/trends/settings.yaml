job:
  default: null
  doc: The job that a run is a capture of, as the index lists it. By default, the run's name without its trailing numbers and dates.
workload:
  default: null
  doc: Runs with the same name here are compared in trends. By default, a fingerprint of the model, the batch and the parallel layout.
regression_share:
  default: 0.05
  doc: How much slower than its workload's earlier runs a step must be to count as a regression.
_least_backward_share: {default: 0.05, doc: "With fewer backward kernels for each matrix product, they are not in every layer and do not tell a model's depth."}
_regression_scatters: {default: 4.0, doc: "A regression is this many standard deviations off, as they are estimated from few runs and every run is tested."}
_least_moves: {default: 5, doc: "Fewer changes from run to run do not show how a workload scatters, since one or two may be a regression's."}
_jump_factor: {default: 10.0, doc: "Noise makes the median change twice the lower quartile. Beyond this many times, it is one of several regressions."}
_telling_growth_share: {default: 0.2, doc: "An operator is named for this share of a regression. It is a mean over ranks, and a pipeline's bubble grows with it."}
