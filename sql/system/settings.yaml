saturation_share: {default: 0.9, doc: A part counts as saturated while it runs at this share of its capacity or more.}
saturation_time_share: {default: 0.25, doc: Share of its samples in which a part must be saturated to be flagged.}
packet_loss_share: {default: 0.0001, doc: Share of packets dropped or in error above which a port is flagged.}
unlike_peers_ratio: {default: 1.5, doc: How many times above or below the median device a counter must be to be flagged.}
hbm_peak_gb_per_s: {default: 0.0, doc: "A device's HBM bandwidth, reads and writes together. 0 takes the chip's, or for `system_flags` 1,600 where that is not known."}
hccs_peak_gb_per_s: {default: 196.0, doc: A device's HCCS bandwidth in one direction. Dumps do not record it.}
pcie_peak_gb_per_s: {default: 32.0, doc: A device's PCIe bandwidth in one direction. Dumps do not record it.}
