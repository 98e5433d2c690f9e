-- Whether a call of the runtime launches a whole captured graph.
CREATE MACRO is_graph_launch(name) AS regexp_matches(name, '^((cuda|cu|hip)GraphLaunch|aclmdlRIExecute)')
