slower_than_usual_share:
  default: 0.05
  doc: How much longer than in other runs on that chip a device's kernels must take for a run to be told so.
_unusual_operator_share: {default: 0.08, doc: "One operator needs a wider margin than a whole device, since what runs beside it differs between jobs."}
_least_operator_share: {default: 0.005, doc: An operator's extra time is told from this share of a step's kernels.}
_least_usual_runs: {default: 3, doc: "A usual time takes two runs beside the one that is judged, which may be the slow one."}
_least_pace_types: {default: 3, doc: Fewer operator types cannot tell a slow device from a slow operator.}
_kernels_kept: {default: 48, doc: "So many of a run's longest kernels are remembered, which bounds what every write to the lake reads."}
_shapes_kept: {default: 6, doc: "Of one operator type, so many shapes, which leaves room for the other types."}

_least_device_excess: {default: 0.01, doc: "A run counts against a device that is this much slower than its peers, so that one 2% slow is found."}
_device_spreads: {default: 3.0, doc: "Where sound devices differ for good, it takes this many of their standard deviations."}
_least_spread_devices: {default: 8, doc: Fewer devices do not show how sound ones differ.}
_least_residuals: {default: 24, doc: "A workload's own scatter takes this many values, which give it to within a seventh."}
_least_run_scatter: {default: 0.002, doc: No run measures a device against its peers more exactly than this.}
_history_scatter: {default: 0.01, doc: Nor against other runs more exactly than this.}
_one_run_share: {default: 0.6, doc: "One run gives at most this share of the evidence that makes a suspect, so it takes two."}
_sound_run_evidence: {default: 2.0, doc: "A sound run takes back at most this much, as if a faulty device looked sound one time in seven."}
_clearing_runs: {default: 3, doc: "So many sound runs in a row clear a suspect, which may have been repaired."}
_following_share: {default: 0.75, doc: "A fault follows a rank if it is there in this share of the runs on one other host, or at all on two."}
