-- Whether a kind of communication operator is a send, a receive, or a batch of them.
CREATE MACRO is_p2p(kind) AS coalesce(regexp_matches(kind, '(?i)send|recv|receive'), false)
