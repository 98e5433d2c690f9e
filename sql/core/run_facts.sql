-- What kind of capture the run is. Dumps of different kinds never share a run.
SELECT
  min(kind)::VARCHAR AS kind,  -- profile, operator_profile, accuracy, training_statistics or memory.
  min(platform)::VARCHAR AS platform,  -- npu or gpu; NULL for a format that both write.
  min(framework)::VARCHAR AS framework,  -- pytorch or mindspore; NULL where the format does not say.
  max(profiler)::VARCHAR AS profiler,  -- What wrote a profile: torch_npu, mindspore, kineto or msprof; NULL for all else.
  bool_or(uses_graph)::BOOLEAN AS uses_graph  -- Some kernels ran in a graph.
FROM rank_facts
