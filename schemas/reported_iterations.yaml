doc: The instants that the training trace marks in each run of a graph. `iterations` turns them into parts.
columns:
  model_id: {type: BIGINT, doc: The graph., csv: Model ID}
  iteration: {type: BIGINT, required: true, doc: Number of the run within its graph., csv: Iteration ID}
  start_ns:
  forward_start_ns: {type: BIGINT, doc: Start of the forward pass., instant: true, csv: FP Start(us)}
  backward_end_ns: {type: BIGINT, doc: End of the backward pass., instant: true, csv: BP End(us)}
  end_ns: {required: true, csv: Iteration End(us)}
