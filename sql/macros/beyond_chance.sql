-- How many standard deviations the largest of so many normal values stays under, but for a chance of `_false_alarms`.
CREATE MACRO beyond_chance(count) AS sqrt(2 * ln(count / getvariable('_false_alarms')))
