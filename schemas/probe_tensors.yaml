doc: One row per tensor or scalar that a call in `probe_calls` took or gave.
columns:
  step: {doc: "Training step, from 0."}
  position: {type: BIGINT, doc: The call's position in `probe_calls`.}
  slot: {type: VARCHAR, doc: "Place in the call, such as input.0, parameters.weight or output.0."}
  role: {type: VARCHAR, doc: "input, parameter or output."}
  is_placeholder: {type: BOOLEAN, doc: "Its content means nothing: a buffer yet to be filled, or memory that was not all written."}
  dtype: {type: VARCHAR, doc: "Element type in lower case, such as float32; NULL for a scalar."}
  shape: {type: "BIGINT[]", doc: Size of each dimension.}
  max: {type: DOUBLE, doc: Largest element; may be NaN or infinite.}
  min: {type: DOUBLE, doc: Smallest element.}
  mean: {type: DOUBLE, doc: Mean of the elements.}
  norm: {type: DOUBLE, doc: L2 norm.}
  requires_grad: {type: BOOLEAN, doc: Whether autograd tracks it.}
  checksum: {type: VARCHAR, doc: "What msProbe calls md5: a CRC-32 of the bytes."}
  value: {type: VARCHAR, doc: "Of a scalar, its value."}
  values_key: {type: VARCHAR, doc: Its elements in `probe_values`; NULL if they were not dumped or not read.}
