-- The vendor's units and spellings.
CREATE MACRO us(ns) AS ns / 1e3;
CREATE MACRO ms(ns) AS ns / 1e6;
CREATE MACRO mb(bytes) AS bytes / 1e6;
CREATE MACRO ratio(part, whole) AS if(whole = 0, 0, round(part / whole, 4));
-- A double would round an instant to 250 ns.
CREATE MACRO us_text(ns) AS regexp_replace(format('{}.{:03d}', ns // 1000, abs(ns % 1000)), '0{1,2}$', '');
CREATE MACRO step_name(step) AS concat('step', step);
CREATE MACRO rank_set(ranks) AS '(' || array_to_string(ranks, ',') || ')';
CREATE MACRO python_tuple(text) AS regexp_replace(replace(text, ',', ', '), '^\((\d+)\)$', '(\1,)');
CREATE MACRO quoted(shapes) AS coalesce('"' || shapes || '"', 'N/A');
CREATE MACRO parent_module(path) AS regexp_replace(path, '/?[^/]*$', '');
CREATE MACRO last_module(path, is_backward) AS if(is_backward, '[Backward]', '') || regexp_extract(path, '[^/]*$');
CREATE MACRO spread(ns) AS {
  "Count": count(ns), MeanNs: avg(ns), StdNs: stddev_samp(ns), MinNs: min(ns)::DOUBLE, Q1Ns: quantile_cont(ns, 0.25),
  MedianNs: quantile_cont(ns, 0.5), Q3Ns: quantile_cont(ns, 0.75), MaxNs: max(ns)::DOUBLE, SumNs: sum(ns)::DOUBLE
};
