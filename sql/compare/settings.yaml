op_name_map:
  default: "{}"
  doc: 'Names that a comparison treats as equal, as a JSON object: {"old name": "new name"}.'
scaling_latency_us: {default: 60.0, doc: Latency that each doubling of a group adds to a collective.}
scaling_gb_per_s: {default: 21.47, doc: Bandwidth at which a larger group is expected to move its extra data.}
