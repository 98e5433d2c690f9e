-- A rank at fault, unless for a link.
-- Needs: _culprit_gains
-- Feeds: claims
SELECT ranks, subject, budget, gain_ns, message_key, message_args, action_key FROM _culprit_gains WHERE cause <> 'link'
