doc: The steps that were found in a capture without step marks. Their kernels have the step as if it had been marked.
grain: [rank, step]
columns:
  step: {required: true}
  basis: {type: VARCHAR, doc: "What found it: a span on the host, a landmark among the kernels, or their repetition."}
  span: {type: VARCHAR, doc: "The name of that span, which may tell the pass's kind and size."}
  is_cut: {type: BOOLEAN, doc: The capture began or ended within it.}
