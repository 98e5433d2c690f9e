doc: What was skipped, repaired or assumed while a rank was read. `problems` adds what the models notice.
columns:
  path: {type: VARCHAR, doc: "File or folder, relative to the job's folder."}
  severity: {type: VARCHAR, doc: "error where input could not be read, else warning."}
  message_key:
  message_args:
  message:
