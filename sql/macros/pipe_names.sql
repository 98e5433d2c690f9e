-- The pipes of an AI Core: three that compute, and four that move data.
CREATE MACRO pipe_names() AS ['cube', 'vector', 'scalar', 'mte1', 'mte2', 'mte3', 'fixpipe']
