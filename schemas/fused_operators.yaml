doc: Operators that the graph engine made by fusing others.
columns:
  model: {type: VARCHAR, doc: Name of the graph., csv: Model Name}
  model_id: {type: BIGINT, doc: The graph., csv: Model ID}
  name: {type: VARCHAR, required: true, doc: The fused operator., csv: Fusion Op}
  original_operators: {type: VARCHAR, doc: What it replaces., csv: Original Ops}
  input_bytes: {type: BIGINT, doc: Memory of its inputs., csv: Memory Input(KB)}
  output_bytes: {type: BIGINT, doc: Memory of its outputs., csv: Memory Output(KB)}
  weight_bytes: {type: BIGINT, doc: Memory of its weights., csv: Memory Weight(KB)}
  workspace_bytes: {type: BIGINT, doc: Its working memory., csv: Memory Workspace(KB)}
  total_bytes: {type: BIGINT, doc: All of its memory., csv: Memory Total(KB)}
