device_memory_gib: {default: 0.0, doc: "A device's memory in GiB. At 0, it is taken from a snapshot or the chip, if known."}
idle_operators: {default: 3000, doc: A block counts as idle if more operators than this run between two uses of it.}
