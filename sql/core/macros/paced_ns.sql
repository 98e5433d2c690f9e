-- A step's time less what the job does not decide: before a prefill or a dummy pass, a server may be waiting for requests.
CREATE MACRO paced_ns(step_ns, preparing_ns, phase) AS step_ns - if(phase IN ('prefill', 'dummy'), coalesce(preparing_ns, 0), 0)
