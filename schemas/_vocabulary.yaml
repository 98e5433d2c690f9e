# Columns that mean the same in every table. A schema or a model that names one need not type or describe it again.
run: {type: VARCHAR, doc: One capture of one job.}
rank: {type: BIGINT, doc: Global rank.}
step: {type: BIGINT, doc: "The rank's step or pass, marked or inferred; NULL where it has none."}
job_step: {type: BIGINT, doc: Equal on the ranks' steps that are one step of the job.}
phase: {type: VARCHAR, doc: "What a server did in the pass: prefill, decode, mixed, draft or dummy; NULL where that is not known."}
tokens: {type: BIGINT, doc: "The tokens that the pass worked on, padding included; NULL where that is not known."}
device: {type: BIGINT, doc: Device number on its host.}
kernel_id: {type: BIGINT, doc: "Number of the row in `kernels`, unique within a rank and rising with start time."}
group_key: {type: VARCHAR, doc: "Hash of the communicator's name, in decimal; NULL where the dump does not record it."}
start_ns: {type: BIGINT, doc: Start on the rank's own host clock.}
end_ns: {type: BIGINT, doc: End on the rank's own host clock.}
time_ns: {type: BIGINT, doc: Instant on the rank's own host clock.}
duration_ns: {type: BIGINT, doc: How long it lasted.}
thread: {type: BIGINT, doc: Host thread id.}
stream: {type: BIGINT, doc: Device stream.}
connection_id: {type: BIGINT, doc: Ties a CANN call in `api_calls` to the device work that it launched.}
issued_ns: {type: BIGINT, doc: Start of the runtime call that handed it to the device; NULL if that was not recorded.}
issue_thread: {type: BIGINT, doc: Host thread of that call.}
transport: {type: VARCHAR, doc: "Kind of link: HCCS, PCIE, SIO, RDMA or UB."}
message_key: {type: VARCHAR, doc: Key of the message in the catalogue.}
message_args: {type: VARCHAR, doc: "Arguments of the message, as a JSON object."}
message: {type: VARCHAR, doc: The message in English.}
group_id: {type: VARCHAR, doc: The group in `groups`.}
collective_id: {type: BIGINT, doc: The call in `collectives`.}
stage: {type: BIGINT, doc: "Pipeline stage, from 0; NULL where it is not known."}
calls: {type: BIGINT, doc: How many times it ran.}
total_ns: {type: BIGINT, doc: Summed duration.}
mean_ns: {type: BIGINT, doc: Mean duration of a call.}
stddev_ns: {type: BIGINT, doc: Sample standard deviation of the durations; NULL for one call.}
min_ns: {type: BIGINT, doc: The shortest call.}
q1_ns: {type: BIGINT, doc: "First quartile of the durations, interpolated."}
median_ns: {type: BIGINT, doc: Median duration.}
q3_ns: {type: BIGINT, doc: Third quartile of the durations.}
p99_ns: {type: BIGINT, doc: 99th percentile of the durations.}
max_ns: {type: BIGINT, doc: The longest call.}
severity: {type: VARCHAR, doc: "error where input could not be read, else warning."}
began_run: {type: VARCHAR, doc: "The run in which the trouble began."}
suspect_runs: {type: BIGINT, doc: "A suspect's runs since `began_run`, that one included."}
named_runs: {type: BIGINT, doc: "Those of `suspect_runs` in which it was at fault."}
last_sound_run: {type: VARCHAR, doc: "The last run that spoke for it."}
last_fault_run: {type: VARCHAR, doc: "The last run in which it was at fault."}
last_run: {type: VARCHAR, doc: "The last run in which it could be judged."}
