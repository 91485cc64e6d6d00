-- Around the turn of a year, where an ISO week and its days belong to different years.
SELECT d, extract(isoyear FROM d), extract(week FROM d), extract(isodow FROM d), extract(doy FROM d), to_char(d, 'IYYY-IW-ID DDD WW')
FROM (SELECT start + n AS d FROM unnest('{2020-12-27,2024-12-28}'::date[]) s(start), generate_series(0, 8) g(n)) days ORDER BY d;
SELECT justify_hours(i), justify_days(i), justify_interval(i)
FROM unnest(ARRAY['1 mon -1 hour', '-35 days 49 hours', '1 year 59 days -25:00:01', '-1 mon 31 days']::interval[]) u(i);
SELECT justify_days('178956970 years 7 mons 30 days');
SELECT justify_hours('2147483647 days 24 hours');
