_least_fault_share: {default: 0.01, doc: "A fault takes this share of a rank's time, so that a blip in a long capture names nobody."}

_least_link_bytes: {default: 100000, doc: "A link that carries less in a step shows its latency, not its bandwidth."}
_packets_a_step: {default: 16, doc: "Where packet sizes are not recorded, a step's traffic counts as this many, as gradient buckets come."}
_large_packet_bytes: {default: 1048576, doc: Only packets this large can be held to a transport's usual bandwidth.}
_saturating_packet_bytes: {default: 33554432, doc: "From this size on, larger packets move no faster."}
_links_of_a_kind: {default: 12, doc: "This many links with equal traffic are a class of their own, as their faster quarter then has three."}
_link_scatters: {default: 8.0, doc: "A slow link is this many lower quartiles of the scatter off, which is 2.5 standard deviations."}
_least_rdma_share: {default: 0.6666666666666666, doc: "A sound network reaches this share of `usual_rdma_gb_per_s`, whatever its switches."}
_least_hccs_share: {default: 0.5, doc: "Sound links reach this share of `usual_hccs_gb_per_s`, even beside kernels that load the memory."}
