-- The ranks and steps that the drill-down's figures hold.
SELECT offered.rank, offered.step, peer, place, start_ns, end_ns
FROM offered JOIN step_times AS times ON times.rank = offered.rank AND times.step IS NOT DISTINCT FROM offered.step
