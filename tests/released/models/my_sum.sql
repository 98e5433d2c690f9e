SELECT model, sum(calls)::BIGINT AS calls, render('folder_too_deep', '{"limit": 7}') AS sentence FROM my_totals GROUP BY model
