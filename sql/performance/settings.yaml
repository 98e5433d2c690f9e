good_score: {default: 0.8, doc: "A model's use of the chip and its tiling are good from this score, and a roof bounds an operator from this share."}
