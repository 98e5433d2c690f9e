-- Whether a kernel sends tokens to their experts or back, and so waits for the other ranks of its group.
CREATE MACRO is_expert_exchange(op_type) AS regexp_matches(op_type, '(?i)MoeDistribute|Dispatch(FFN|Gmm)Combine')
