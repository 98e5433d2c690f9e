doc: Profiler steps as the host saw them. The device runs behind; `step_times` has its view.
grain: [rank, step]
columns:
  step: {required: true, db: id}
  start_ns: {required: true, db: startNs}
  end_ns: {required: true, db: endNs}
