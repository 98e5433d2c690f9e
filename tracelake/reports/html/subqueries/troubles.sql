-- What is wrong with a run, whatever its verdict on speed.
SELECT run, 1 AS place, 'nan' AS trouble, message_key, message_args FROM accuracy_remarks WHERE message_key IN ('accuracy_nan', 'accuracy_nan_seen')
UNION ALL SELECT run, 2, 'nan', message_key, message_args FROM training_anomalies WHERE kind = 'nan'
UNION ALL SELECT run, 3, 'leak', message_key, message_args FROM _pool_faults WHERE kind = 'leak'
UNION ALL SELECT run, 4, 'unread', message_key, message_args FROM input_gaps WHERE severity = 'error'
