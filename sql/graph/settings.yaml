_stream_latency_ns: {default: 5000, doc: "Kernels that are queued on one stream start within this of each other: 1 to 2 µs in real dumps."}
_same_instant_ns:
  default: 50000
  doc: Times of different streams, threads or ranks this close are one instant. A launch or an event takes up to 30 µs to act.
_early_start_ns: {default: 300000, doc: "On a GPU, a kernel that waits for another stream starts within this of that one's end, on either side."}
_long_span_factor: {default: 3.0, doc: "Only a span of host work this many times the usual one can hide a wait; launches vary by about 2."}
_least_unnamed_wait_ns: {default: 200000, doc: A shorter wait that no call names cannot be told from a slow operator.}
_full_queue_tasks: {default: 900, doc: "With this many tasks pending, a slow launch waits for room. CUDA's queue, the shortest, holds about 1,000."}
_tested_kernels: {default: 12, doc: "So many types are tested for meetings, those that differ most. A job has a few such kernels."}
_tested_steps: {default: 4, doc: "Calls of so many steps are tested, which keeps the test's cost the same for long captures."}
_tested_calls: {default: 48, doc: So many calls of a type in a step are enough for a quantile.}
_least_meeting_calls: {default: 4, doc: Fewer calls of an unknown kernel can end together by chance.}
_meeting_contrast: {default: 5.0, doc: "In a meeting, starts lie this many times as far apart as ends. For other kernels the two are about equal."}
_clock_doubt_ns: {default: 200000, doc: "Aligned clocks may be this far off, so a member that seems to end this early still waited."}
_least_matched_share: {default: 0.5, doc: "With less of the communication matched, the graph says more about the mismatch than about the job."}
_least_seen_share: {default: 0.25, doc: "A suspect that costs this share of its excess among the captured ranks holds the others up too."}
_explained_wait_factor: {default: 1.1, doc: "Waits for absent ranks up to this many times a suspect's excess are its doing; a tenth is for noise."}
_replayed_nodes: {default: 50000000, doc: "Suspects get a cost of their own until this many nodes have been replayed, which takes about 10 s."}
_fewest_suspects: {default: 8, doc: "So many get one however large the graph: the worst ranks of one host."}
_most_suspects: {default: 256, doc: "No more get one however small the graph, since nobody mends more ranks one by one."}
_quick_exchange_share: {default: 0.1, doc: "Of one rank's dispatches or combines, the quickest such share waited for nobody."}
_dispatch_factor: {default: 4, doc: "A dispatch's own work is at most this many times the usual dispatch or combine. Real ones take twice a combine."}
