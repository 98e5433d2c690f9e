doc: >-
  The dump's own totals over the whole capture. They stand in for single kernels that are missing, and else check them.
  Those of framework operators are read only where the single calls are missing.
columns:
  subject: {type: VARCHAR, required: true, doc: "kernel, api or framework."}
  name: {type: VARCHAR, doc: Operator type or call., csv: [OP Type, API Name, Name]}
  category: {type: VARCHAR, doc: "Core of a kernel, level of an API call.", csv: [Core Type, Level]}
  calls: {type: BIGINT, doc: How many., csv: [Count, Calls]}
  total_ns:
    type: BIGINT
    required: true
    doc: Their summed time; for a framework operator, without the operators inside it.
    csv: [Total Time(us), Time(us), Host Self Duration(us)]
  min_ns: {type: BIGINT, doc: The shortest., csv: [Min Time(us), Min(us)]}
  max_ns: {type: BIGINT, doc: The longest., csv: [Max Time(us), Max(us)]}
