op_name_map:
  default: "{}"
  doc: 'Names that a comparison treats as equal, as a JSON object: {"old name": "new name"}.'
scaling_latency_us: {default: 60.0, doc: Latency that each doubling of a group adds to a collective.}
scaling_gb_per_s: {default: 21.47, doc: Bandwidth at which a larger group is expected to move its extra data.}
_least_real_change: {default: 0.01, doc: Any two runs of one job differ by this share.}
_open_change: {default: 0.03, doc: "A step that changed by this share is not called unchanged, however much the steps scatter."}
_retyped_share: {default: 0.1, doc: "Two traces in one mode name the operators of like shares of a GPU function's time, to within this."}
_least_shared_share: {default: 0.5, doc: "Two servers compare if the kinds and sizes of pass that both have hold this share of one side's time."}
