core_imbalance_share: {default: 0.1, doc: A core of a profiled launch is slow when it runs this much longer than the mean of its kind.}
_short_launch_ns: {default: 10000, doc: "Starting a kernel takes 2 to 4 µs, so below this its counters say little of its code."}
_few_cores: {default: 8, doc: "Where the chip is not known, a launch on fewer cores than this leaves some idle: the 310P has 8, a 910B 20 or more."}
_used_cores_share: {default: 0.75, doc: A launch on less than this share of the chip's cores would gain a third or more from the rest.}
_slow_path_share: {default: 0.5, doc: Large copies reach 80% of a path's peak; under this they are small or scattered.}
_low_hit_rate: {default: 0.5, doc: "Below this, most of a launch's traffic goes to memory."}
_conflict_share: {default: 0.1, doc: Conflicts in the unified buffer are worth removing from this share of the time.}
_launch_noise_share: {default: 0.03, doc: "Two profiles of one kernel are taken to differ by up to this share. It is assumed, not measured."}
_launch_noise_ns: {default: 500, doc: "And by up to this time, as the start of a kernel varies."}
_like_clock_share: {default: 0.01, doc: Clocks that differ by less are the same.}
