-- Whether a kernel's name, or its operator's, marks it as part of the backward pass.
CREATE MACRO is_backward_kernel(name) AS
  coalesce(regexp_matches(name, 'Grad|[dw]grad|_grad(_|$)|(?i:backward|backprop|bwd)'), false)
