doc: What msProbe's training monitor recorded of each tensor at each step. Gradients that do not exist are left out.
columns:
  step: {required: true, doc: "Training step, from 0."}
  micro_step: {type: BIGINT, doc: Micro-batch within the step.}
  virtual_stage: {type: BIGINT, doc: Virtual pipeline stage.}
  kind:
    type: VARCHAR
    doc: >-
      activation, activation_grad, grad_unreduced, grad_reduced, param_origin, param_updated, exp_avg, exp_avg_sq or
      communication.
  position: {type: BIGINT, doc: Order within its file.}
  name: {type: VARCHAR, required: true, doc: "The tensor, such as blocks.1.mlp.act.output."}
  module: {type: VARCHAR, doc: Path of its module; empty for the whole model.}
  is_incoming: {type: BOOLEAN, doc: "The module was given it: an input, or the gradient of an output."}
  min: {type: DOUBLE, doc: Smallest element.}
  max: {type: DOUBLE, doc: Largest element.}
  mean: {type: DOUBLE, doc: Mean of the elements.}
  norm: {type: DOUBLE, doc: L2 norm.}
  nans: {type: BIGINT, doc: Elements that are NaN.}
