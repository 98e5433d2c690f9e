-- Whether a row of `reported_totals` is of compute kernels. Not every version gives communication its category.
CREATE MACRO is_compute_total(subject, category, name) AS
  subject = 'kernel' AND upper(coalesce(category, '')) NOT IN ('COMMUNICATION', 'HCCL') AND NOT regexp_matches(name, '^hcom_|A(iv|icpu)Kernel$')
