-- Whether an attention kernel is one that only servers use.
CREATE MACRO reads_a_cache(op_type) AS regexp_matches(op_type, '(?i)infer|paged|incre|prompt|unpad|unified|kv|latent|flash_?mla|decode|prefill|recurrent')
