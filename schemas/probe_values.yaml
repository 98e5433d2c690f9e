doc: The elements of dumped tensors, flattened and in chunks. Equal tensors of a rank are kept once.
columns:
  values_key: {type: VARCHAR, doc: Hash of the tensor's content.}
  chunk: {type: BIGINT, doc: "Number of the chunk, from 0."}
  elements: {type: "DOUBLE[]", doc: "Up to 16,384 elements."}
