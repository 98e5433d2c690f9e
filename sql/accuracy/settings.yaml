float32_tolerance:
  default: 0.0001
  doc: Scaled error of a float32 tensor that counts as rounding. At 0, a differing checksum is a divergence too.
float16_tolerance: {default: 0.004, doc: The same for a call that has a float16 tensor.}
bfloat16_tolerance: {default: 0.016, doc: The same for a call that has a bfloat16 or 8-bit float tensor.}
spike_ratio: {default: 3.0, doc: "How many times its usual size an activation must be to count as a spike. A gradient needs 3 times as much."}
