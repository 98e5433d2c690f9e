_whole_step_share:
  default: 0.98
  doc: A step is whole with this share of its usual kernels. A few, as for logging, come and go in sound steps.
_first_pause_share: {default: 0.02, doc: "After kernels from before the capture, a gap of this share of a step is a pause, and not the first launch's latency."}
_aligned_steps: {default: 24, doc: "So many of a rank's inferred steps line it up, at up to as many steps from where the clock puts it."}
_least_aligned_steps: {default: 5, doc: Fewer steps may end a steady distance apart by chance.}
_steadier_factor: {default: 5, doc: "The true shift is this much steadier than any other, where ranks move in step and their steps vary."}
