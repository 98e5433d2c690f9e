_slow_in_phase_share: {default: 0.05, doc: "A rank is the slow one of a phase if its own time exceeds its peers' by this share of the phase. Lengths vary by less."}
