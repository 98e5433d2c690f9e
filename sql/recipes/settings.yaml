module_similarity: {default: 0.8, doc: "How alike two layers' paths must be, from 0 to 1, to be compared across runs."}
scaling_latency_us: {default: 60.0, doc: Latency that each doubling of a group adds to a collective.}
scaling_gb_per_s: {default: 21.47, doc: Bandwidth at which a larger group is expected to move its extra data.}
