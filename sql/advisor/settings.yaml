advice_step_share: {default: 0.005, doc: Advice on the host or on communication is given when it would win this share of a step.}
advice_computing_share: {default: 0.01, doc: Advice on kernels is given when they take this share of a rank's computing.}
advice_high_share: {default: 0.05, doc: A finding's severity is high from this share of a step.}
advice_medium_share: {default: 0.02, doc: A finding's severity is medium from this share of a step.}
advice_waiting_share: {default: 0.03, doc: Waiting for other ranks is reported from this share of a step.}
advice_idle_share: {default: 0.05, doc: A rank is host-bound when its device idles this share of a step for no named cause.}
advice_silent_ms: {default: 200.0, doc: An idle gap this long with no known cause is put down to a silent host.}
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
