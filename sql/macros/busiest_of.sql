-- The pipe with the longest of these times, which are in the order of `pipe_names()`; NULL if none was busy.
CREATE MACRO busiest_of(times) AS if(list_max(times) > 0, pipe_names()[list_position(times, list_max(times))], NULL)
