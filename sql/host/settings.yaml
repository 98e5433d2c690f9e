_unrecorded_share: {default: 0.05, doc: "With this share of a rank's time in graphs that left no kernel, no estimate would be within its usual error."}
_prompt_wait_ns: {default: 200000, doc: "A synchronisation that begins this soon after a copy's launch is part of one blocking copy."}
