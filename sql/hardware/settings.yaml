soc: {default: "", doc: "The chip, such as 910B3, in place of what the dump says. It decides the peaks."}
peak_tflops: {default: 0.0, doc: "A device's dense FP16 peak, for a chip that is not known. 0 takes the chip's own."}
good_score: {default: 0.8, doc: "A model's use of the chip and its tiling are good from this score, and a roof bounds an operator from this share."}
_highest_roof_share: {default: 1.1, doc: Peaks and clocks are known to about a tenth.}
