float32_tolerance:
  default: 0.0001
  doc: Scaled error of a float32 tensor that counts as rounding. At 0, a differing checksum is a divergence too.
float16_tolerance: {default: 0.004, doc: The same for a call that has a float16 tensor.}
bfloat16_tolerance: {default: 0.016, doc: The same for a call that has a bfloat16 or 8-bit float tensor.}
spike_ratio: {default: 3.0, doc: "How many times its usual size an activation must be to count as a spike. A gradient needs 3 times as much."}
_mask_magnitude: {default: 65000.0, doc: "From this size, a mask's value becomes infinite in float16."}
_mask_tolerance: {default: 0.02, doc: How far the figures of a mask may be off. Those of 16-bit tensors are rounded to 16 bits.}
_cancelled_share: {default: 0.000001, doc: An output below this share of what it was made from may be all rounding.}
_cancelled_spread: {default: 4.0, doc: How many times as large the rounding left by one sum may be in one run as in another.}
