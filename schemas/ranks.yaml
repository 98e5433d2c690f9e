doc: One row per rank that was captured and holds something usable.
grain: [rank]
columns:
  host: {type: VARCHAR, doc: "Host name: from `run --hosts`, from the dump, or guessed. `rank_hosts` leaves out wrong guesses."}
  is_host_guessed: {type: BOOLEAN, doc: "Only the name of the dump's folder gives the host."}
  host_id: {type: VARCHAR, doc: "Tells hosts of the same name apart, where the dump records it."}
  device:
  format: {type: VARCHAR, doc: "The form that was read, such as torch-text or torch-db."}
  path: {type: VARCHAR, doc: "The dump, relative to the job's folder."}
  is_rank_assumed: {type: BOOLEAN, doc: "The dump names no rank, so it was given a free number."}
  level: {type: BIGINT, doc: "Profiler level, 0 to 2."}
  chip: {type: VARCHAR, doc: The chip as the dump names it.}
  cube_cores: {type: BIGINT, doc: AI Cores of the device.}
  vector_cores: {type: BIGINT, doc: Vector cores of the device.}
  rated_mhz: {type: DOUBLE, doc: Rated AI Core frequency.}
  captured_ns: {type: BIGINT, doc: "When collection stopped, since the Unix epoch."}
