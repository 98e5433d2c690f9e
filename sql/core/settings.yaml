_whole_step_share:
  default: 0.98
  doc: A step is whole with this share of its usual kernels. A few, as for logging, come and go in sound steps.
_first_pause_share: {default: 0.02, doc: "After kernels from before the capture, a gap of this share of a step is a pause, and not the first launch's latency."}
