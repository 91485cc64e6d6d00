-- Around the turn of a year, where an ISO week and its days belong to different years.
SELECT d, extract(isoyear FROM d), extract(week FROM d), extract(isodow FROM d), extract(doy FROM d), to_char(d, 'IYYY-IW-ID DDD WW')
FROM (SELECT start + n AS d FROM unnest('{2020-12-27,2024-12-28}'::date[]) s(start), generate_series(0, 8) g(n)) days ORDER BY d;
SELECT justify_hours(i), justify_days(i), justify_interval(i)
FROM unnest(ARRAY['1 mon -1 hour', '-35 days 49 hours', '1 year 59 days -25:00:01', '-1 mon 31 days']::interval[]) u(i);
SELECT justify_days('178956970 years 7 mons 30 days');
SELECT justify_hours('2147483647 days 24 hours');
-- Every code of to_char in each case, with each prefix and suffix.
CREATE TABLE moments AS SELECT * FROM unnest('{2024-12-30 13:14:15.078901, 2000-01-01, 2011-11-12 00:01:02.3, 0044-03-03 12:00 BC, 12345-08-22}'::timestamp[]) AS u(t);
CREATE TABLE codes AS SELECT * FROM unnest(string_to_array('y,yyy yyyy yyy yy y iyyy iyy iy i iw iddd id cc ad bc a.d. b.c. q month mon mm rm ww w day dy ddd dd d j hh24 hh12 hh am pm a.m. p.m. mi sssss ssss ss ms us ff1 ff2 ff3 ff4 ff5 ff6 tzh tzm tz of fx', ' ')) WITH ORDINALITY AS u(code, n);
SELECT code, string_agg(to_char(t::timestamptz, code), '|' ORDER BY t), md5(string_agg(to_char(t, pattern) || to_char(t::timestamptz, pattern), '|' ORDER BY t))
FROM moments, (SELECT *, format('%1$s FM%1$s tm%1$s %1$sth fm%2$sTH %2$s %3$s', code, upper(code), initcap(code)) AS pattern FROM codes) AS c
GROUP BY n, code ORDER BY n;
SELECT to_char(date '2024-03-05', p) FROM unnest(ARRAY['"a\"b\\" \"DD\x', '"DD', 'FM', 'FM-DD', 'é"é"\', 'Thu', 'DDSP DDthSP']) AS u(p);
SELECT to_char(t, p) FROM (VALUES (timestamp '2024-03-05 01:02:03', 'YYYY-MM'), ('2025-11-22', 'YYYY-MM'), ('infinity', 'DD'), ('2024-03-05', ''),
    ('2024-03-01', 'FMDDth "of" Month, FMYYYY'), ('2024-04-02', NULL), ('2024-05-03', 'DD'), ('2025-11-22', 'YYYY-MM')) AS v(t, p);
SELECT f, date_part(f, date '2024-03-05'), date_part(f, date 'infinity') FROM unnest(ARRAY['hour', 'day', 'year', 'epoch', 'dow']) AS u(f);
SELECT date_part('timezone', date '2024-03-05');
SELECT date_part('timezone', timestamptz '2024-03-05');
SELECT date_part('day', '2024-03-05');
