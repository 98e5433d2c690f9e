-- Whether a kernel's own row says that it ran in a graph.
CREATE MACRO is_graph_kernel(model_id, op_state) AS model_id IS NOT NULL AND lower(op_state) IS DISTINCT FROM 'dynamic'
