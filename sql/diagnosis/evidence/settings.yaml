_least_fault_share: {default: 0.01, doc: "A fault takes this share of a rank's time, so that a blip in a long capture names nobody."}

_least_link_bytes: {default: 100000, doc: "A link that carries less in a step shows its latency, not its bandwidth."}
_packets_a_step: {default: 16, doc: "Where packet sizes are not recorded, a step's traffic counts as this many, as gradient buckets come."}
_large_packet_bytes: {default: 1048576, doc: Only packets this large can be held to a transport's usual bandwidth.}
_saturating_packet_bytes: {default: 33554432, doc: "From this size on, larger packets move no faster."}
_links_of_a_kind: {default: 12, doc: "This many links with equal traffic are a class of their own, as their faster quarter then has three."}
_link_scatters: {default: 8.0, doc: "A slow link is this many lower quartiles of the scatter off, which is 2.5 standard deviations."}
_least_rdma_share: {default: 0.6666666666666666, doc: "A sound network reaches this share of `usual_rdma_gb_per_s`, whatever its switches."}
_least_hccs_share: {default: 0.5, doc: "Sound links reach this share of `usual_hccs_gb_per_s`, even beside kernels that load the memory."}

_false_alarms: {default: 0.01, doc: "The chance that a test names some rank of a sound job, if its noise is as measured."}
_single_step_factor: {default: 1.5, doc: "One step must stand out this much further than a mean, since its noise has heavier tails."}
_large_blip_share: {default: 0.15, doc: A fault that takes this share of one step is named however long the capture.}
_devices_of_a_host: {default: 16, doc: No Ascend server has more.}

_least_fitted_sizes: {default: 8, doc: A line through fewer sizes follows the ranks' speeds rather than the work.}
_fitted_slope_doubt: {default: 0.5, doc: "Time grows about as work does. A power further from 1 than this shows that the shapes do not give the work."}
_steady_scatter: {default: 0.035, doc: "A kernel this steady does fixed work. Real kernels of fixed shape vary by 1 to 3% between steps."}
_noisiest_scatter: {default: 0.07, doc: "Fixed work varies by no more than twice that, even beside communication."}
_chip_scatter: {default: 0.015, doc: "Over several steps, sound chips of one class differ by at most this standard deviation."}
_steady_factor: {default: 2.0, doc: "On a noisier device, so does one within this factor of its steadiest kernels."}
_least_fixed_share: {default: 0.01, doc: "Those steadiest kernels must take this share of the time, since tiny ones show only their start-up."}
_lone_pass_share: {default: 0.25, doc: "One pass of attention is slow alone if the other grew less than this share of it. Lengths grow both alike."}
_class_gap_share: {default: 0.08, doc: "A few devices this much faster than the rest are of another class. Chips of one class differ by about 2%."}
_least_busy_share: {default: 0.2, doc: "Where devices compute for less of a step, one whose kernels happened to be queued runs them a tenth faster."}
_dropped_clock_share: {default: 0.97, doc: "A clock under this share of the others' has dropped. Sound ones differ by one notch of 25 or 50 MHz."}
_slow_stage_kernel_share: {default: 0.05, doc: "Stages overlap other communication with their kernels, so they need a wider margin than peers."}
_whole_device_share: {default: 0.8, doc: "If this share of its fixed work is slow, the device is slow in all that it does."}
_longer_input_factor: {default: 1.5, doc: "Attention grows with the square of a length, so twice as fast as the rest; a slow device slows all alike. This is halfway."}
_expert_load_factor: {default: 2.5, doc: "More tokens for its experts also lengthen the kernels between theirs, but by far less than this share of that."}

_least_busy_excess: {default: 0.05, doc: "Sound hosts' busy times differ by up to this share, from their cores and neighbours."}
_least_lone_busy_excess: {default: 0.2, doc: "In a single step, or with too few peers and steps to show a spread, by up to this share."}
_host_scatter: {default: 0.1, doc: "Sound hosts differ by at most this standard deviation. Eight real ones of one job differed by 3%."}
_least_idle_excess: {default: 0.5, doc: "Idle time depends on which rank happens to be behind, so only an excess of this share counts."}
_least_stall_share: {default: 0.005, doc: "A host whose device idles less than this share of a step more is hidden by its lead, and holds nobody up."}
_stalled_stage_factor: {default: 3.0, doc: A stage that loads data or computes the loss may well idle this many times as long as others.}
_stalled_stage_share: {default: 0.1, doc: "A stage on several hosts must idle this share of a step more, since hosts seldom fail together."}
