device_memory_gib: {default: 0.0, doc: "A device's memory in GiB. At 0, it is taken from a snapshot or the chip, if known."}
idle_operators: {default: 3000, doc: A block counts as idle if more operators than this run between two uses of it.}
_growth_wobble: {default: 0.1, doc: A level that grows steadily may fall by this share of its growth.}
_late_growth_share: {default: 0.25, doc: "Of steady growth, at least this share is late in the capture. Less is a job warming up."}
_varying_steps: {default: 12, doc: "With this many steps, a last third wholly above the first is chance once in 70 times."}
_notable_growth_share: {default: 0.01, doc: "A level that ends higher by this share is not called flat, even if it did not grow steadily."}
