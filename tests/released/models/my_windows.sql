SELECT lane, n, previous_in(lane, n) AS before, next_in(lane, n) AS after, running_max_in(lane, n) AS most
FROM (FROM (VALUES (0, 1, 5), (0, 2, 3), (1, 3, 4)) AS numbers(lane, position, n) ORDER BY position)
