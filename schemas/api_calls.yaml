doc: Calls into CANN on the host. Levels nest, so do not add them up.
columns:
  level: {type: VARCHAR, doc: "acl, runtime, node (the launches), model or communication.", db: "ENUM_API_TYPE:type"}
  name: {type: VARCHAR, doc: Such as aclrtSynchronizeStream., csv: Name, db: "s:name"}
  thread: {csv: Thread ID, db: globalTid}
  start_ns: {required: true, csv: Start Time(us), db: startNs}
  duration_ns: {required: true, csv: Duration(us), db: endNs - startNs}
  connection_id: {db: connectionId}
