-- Whether a group of this role lies within one pipeline stage, so that its sends and receives pass no micro-batch on.
CREATE MACRO is_within_stage(role) AS regexp_matches(coalesce(role, ''), '^(cp|tp|ep|exp)')
