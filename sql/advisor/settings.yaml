advice_step_share: {default: 0.005, doc: Advice on the host or on communication is given when it would win this share of a step.}
advice_computing_share: {default: 0.01, doc: Advice on kernels is given when they take this share of a rank's computing.}
advice_high_share: {default: 0.05, doc: A finding's severity is high from this share of a step.}
advice_medium_share: {default: 0.02, doc: A finding's severity is medium from this share of a step.}
advice_waiting_share: {default: 0.03, doc: Waiting for other ranks is reported from this share of a step.}
advice_idle_share: {default: 0.05, doc: "The host's ordinary work, or gaps in a graph, are reported when they cost this share of a step."}
advice_silent_ms: {default: 200.0, doc: An idle gap this long with no recorded call is put down to a silent host.}
advice_memory_ms: {default: 10.0, doc: Allocating and releasing device memory is reported from this much host time.}
advice_syncbn_calls: {default: 20, doc: SyncBatchNorm is reported from this many calls on a rank.}
advice_kernel_us: {default: 20.0, doc: "Kernels shorter than this are mostly start-up, so their pipes and cores are not judged."}
advice_pipe_share: {default: 0.8, doc: A pipe bounds a kernel when it is busy for this share of the kernel's time.}
advice_low_pipe_share: {default: 0.7, doc: A kernel keeps no pipe busy when the busiest works for less than this share.}
advice_core_share: {default: 0.8, doc: A kernel leaves cores idle when its blocks fill less than this share of them.}
advice_clock_share: {default: 0.05, doc: A device is throttled when kernels run this far below its rated frequency.}
advice_fusible_calls: {default: 5, doc: A chain of vector kernels is worth fusing when it recurs more often than this.}
advice_sdma_mb: {default: 16.0, doc: An operator that moves less than this within a host is small.}
advice_rdma_mb: {default: 1.0, doc: An operator that moves less than this between hosts is small.}
advice_small_share: {default: 0.2, doc: Small transfers are reported when more than this share of a rank's operators are small.}
advice_retry_ms: {default: 4000.0, doc: "An RDMA transfer this long, and ten times too slow, has been sent again."}
advice_contention_share: {default: 0.8, doc: A transfer beside computing is slowed when it reaches less than this share of `usual_hccs_gb_per_s`.}
num_layers: {default: 0, doc: "The model's layers, taken as evenly split, where attention kernels do not show each stage's."}

_long_gap_ns: {default: 5000000, doc: "A gap this long is far out of line. The slowest ordinary operators of real jobs take 1 to 2 ms on the host."}
_least_pause_ns: {default: 20000000, doc: "Python that runs this long without an operator is a pause, not the cost of launching. A server schedules a pass in less."}
_chief_call_share: {default: 0.2, doc: "Most Python has no recorded name, so a call with less of its time than this is not named as the chief one."}
_least_later_calls: {default: 3, doc: A kernel with so many calls shows that only its first was slow to launch.}
_least_stalled_call_ns: {default: 1000000, doc: A shorter collective is mostly start-up and scatters widely.}
_stalled_call_factor: {default: 10.0, doc: "A collective this many times as long as others of its size has stalled. Without sizes, it takes the square."}
_smallest_vocabulary: {default: 16000, doc: "Language models have 32,000 words or more, which tensor parallelism may halve; classifiers have far fewer classes."}
_heavy_output_share: {default: 0.1, doc: An output layer that takes this share of a rank's computing weighs as much as several layers.}
_listed_culprits: {default: 8, doc: More ranks at fault than one host has are one finding.}
_nodes_for_advice: {default: 12000000, doc: "Findings get a gain, the largest first, until this many nodes have been replayed, which takes about 2 s."}
_fewest_replayed_findings: {default: 6, doc: So many get one however large the graph.}
_large_part_share: {default: 0.2, doc: "A part of a step this large gets a finding, or a sentence on why it has none."}
_covering_share: {default: 0.25, doc: A finding that concerns this share of a part has given the reader something to do about it.}
