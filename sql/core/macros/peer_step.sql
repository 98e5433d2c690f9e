-- Equal on the steps in which ranks can be compared: one step of the job, and one phase in it. It rises with the step.
CREATE MACRO peer_step(job_step, phase) AS
  8 * job_step + coalesce(list_position(['prefill', 'decode', 'mixed', 'draft', 'dummy'], phase), 0)
