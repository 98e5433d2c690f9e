doc: Communication groups as each rank's metadata declares them. `groups` merges them.
grain: [rank, group_key]
columns:
  group_key:
  communicator: {type: VARCHAR, doc: "Name of the communicator, such as group_name_3."}
  role: {type: VARCHAR, doc: "What the framework uses the group for: dp, tp, pp and so on."}
  members: {type: "BIGINT[]", doc: "Global ranks, in the order of their positions in the group."}
