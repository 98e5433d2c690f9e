_whole_step_share:
  default: 0.98
  doc: A step is whole with this share of its usual kernels. A few, as for logging, come and go in sound steps.
