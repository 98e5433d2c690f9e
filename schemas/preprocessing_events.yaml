doc: What the device's input queue did, where data is preprocessed on the device.
columns:
  action: {type: VARCHAR, doc: "Such as Enqueue data to dp, or the node that took a batch.", csv: [Action, Node Name]}
  source: {type: VARCHAR, doc: The queue., csv: Source}
  time_ns: {required: true, csv: [Timestamp(us), Start Time(us)]}
  end_ns: {doc: End of a wait for a batch., csv: End Time(us)}
  queue_size: {type: BIGINT, doc: Batches waiting; 0 means that the device is starved., csv: [Cached Buffer Size, Queue Size]}
