_unexamined_share: {default: 0.35, doc: "With more of the critical path in communication whose links were not seen, a link at half speed could cost a sixth of the job unseen."}
_lone_stall_share: {default: 0.1, doc: "A rank that is this much of a one-step capture behind its peers may have stalled, and only more steps would show it."}
_unlike_shapes_share: {default: 0.05, doc: Peers have different inputs when this share of their kernel time is in shapes that most lack.}
_uneven_shapes_factor: {default: 0.4, doc: "Where shapes show uneven work, this share of `verdict_share` is enough, as jitter cannot be the cause."}
_uneven_times_factor: {default: 1.2, doc: "Where only times show it, it takes this much of `verdict_share`, as jitter alone costs up to 2.5%."}
_absent_wait_weight: {default: 0.5, doc: "A wait for absent ranks counts this much against a cause in sight, since some of it is only the pipeline's."}
_own_growth_share: {default: 0.4, doc: "A slow step is a rank's own work if that grew by this share of the step's growth; else it is communication."}
_lone_growth_share: {default: 0.7, doc: That rank stands out if the median rank's work grew by less than this share of its own.}
