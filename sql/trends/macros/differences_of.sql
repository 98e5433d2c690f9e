-- What differs between two JSON objects of texts, as a list such as `['cann_version: 8.2 -> 8.3']`.
CREATE MACRO differences_of(before, after) AS [
  format('{}: {} -> {}', key, coalesce(nullif(as_map(before)[key], ''), '(none)'), coalesce(nullif(as_map(after)[key], ''), '(none)'))
  FOR key IN list_sort(list_distinct(map_keys(as_map(before)) || map_keys(as_map(after))))
  IF coalesce(as_map(before)[key], '') <> coalesce(as_map(after)[key], '')
]
