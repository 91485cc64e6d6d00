-- Text.
SELECT length('héllo'), octet_length('héllo'), upper('abc'), lower('ABC'), initcap('hello wORLD'), reverse('añb'), repeat('ab', 3), repeat('a', -1), ascii('é'), chr(8364), md5('a');
SELECT substr('héllo', 2, 3), substr('hello', -1, 3), substring('hello' FROM 2), substring('hello' FOR 2), left('hello', -2), right('hello', -2), overlay('hello' PLACING 'XY' FROM 2 FOR 3);
SELECT substr('hello', 1, -1);
SELECT position('l' IN 'héllo'), strpos('abc', ''), replace('aaa', 'aa', 'b'), translate('hello', 'el', 'i'), starts_with('abc', 'ab');
SELECT lpad('x', 4, 'ab'), rpad('x', 4) || '.', lpad('hello', 2), lpad('x', 3, ''), trim('  x '), trim(LEADING 'x' FROM 'xxaxx'), rtrim('abba', 'ab'), btrim('éaé', 'é');
SELECT split_part('a,b,c', ',', 2), split_part('a,b,c', ',', -1), split_part('a,b', ',', 5), split_part('abc', '', 1);
SELECT split_part('a', ',', 0);
SELECT 'a' || 1, 1.50 || 'a', 'a' || NULL, 'is ' || true, date '2024-01-02' || '', concat('a', NULL, 1, true), concat_ws('-', 'a', NULL, 'b'), format('%s=%L %I %%', 'a', 'it''s', 'B c'), to_hex(255);
SELECT 1 || 2;
SELECT 'abc' LIKE 'a%', 'abc' LIKE '_b_', 'é' LIKE '_', 'a%' LIKE 'a\%', 'ab' LIKE 'a\%', 'a_' LIKE 'a!_' ESCAPE '!', 'ABC' ILIKE 'a%c', '' LIKE '%', 'abcabd' LIKE '%ab_', 'a' NOT LIKE NULL;
-- Bytea.
SELECT '\x00ff'::bytea, 'a\001'::bytea, length('\x00ff'::bytea), '\x01'::bytea || '\x02', substr('\x010203'::bytea, 2, 1), get_byte('\x0102', 1), position('\x02'::bytea IN '\x0102'::bytea), md5('a'::bytea);
SELECT encode('abc', 'base64'), encode('\x00ff', 'hex'), encode('a\000', 'escape'), decode('YWJj', 'base64'), decode('00FF', 'hex'), convert_from('\xc3a9', 'UTF8'), convert_to('é', 'UTF8'), 'abc'::bytea LIKE 'a%';
SELECT decode('0', 'hex');
SELECT convert_from('\xff', 'UTF8');
-- Maths.
SELECT abs(-2.50), ceil(-1.5), floor(-1.5), round(2.5), round(2.5::float8), round(1234.567, -2), round(1.5, 3), trunc(-1.99, 1), sign(-3), mod(-7, 2), div(7, 2), gcd(12, 18), lcm(4, 6), round(5);
SELECT sqrt(2.0), sqrt(2), cbrt(27), power(2, 0.5), power(2.0, 10), exp(1.0), ln(10.0), log(100), log(2, 8), pi(), degrees(pi()), sin(0), atan2(1, 1), width_bucket(5.5, 0, 10, 4);
SELECT 1 / 3.0, 10 / 4.0, 100000 / 3.0, 0.0001 / 7, 1.10 * 2.5, 5.5 % 2, scale(1.50), trim_scale(1.500);
SELECT sqrt(-1);
SELECT ln(0);
SELECT random() BETWEEN 0 AND 1, count(DISTINCT r) > 90 FROM (SELECT random() AS r FROM generate_series(1, 100)) s;
-- Dates and times.
SELECT date '2024-01-31' + 30, date '2024-03-01' - date '2023-03-01', date '2024-01-31' + interval '1 month', timestamp '2024-03-01' - timestamp '2024-02-28 06:00', timestamptz '2024-03-01 12:00+02';
SELECT interval '1 year 14 months 3 days 25:00:01.5', interval '1.5 days', interval '1 hour' * 2.5, interval '1 day' / 3, -interval '1 mon 1 sec', interval '2' day, interval '1 day' = interval '24 hours', justify_interval('35 days 50 hours');
SELECT date_trunc('month', timestamp '2024-02-29 13:14:15'), date_trunc('week', date '2024-03-03'), date_trunc('quarter', timestamp '2024-08-15'), date_trunc('hour', interval '1 day 02:30');
SELECT extract(year FROM date '2024-02-29'), extract(second FROM timestamp '2024-01-01 00:00:01.5'), extract(epoch FROM timestamp '2024-01-01'), extract(week FROM date '2021-01-03'), extract(isodow FROM date '2024-03-03'), extract(epoch FROM interval '1 day 1 sec'), date_part('doy', date '2024-12-31');
SELECT date_bin('15 minutes', timestamp '2024-01-01 10:44', timestamp '2001-01-01'), age(timestamp '2024-03-01', timestamp '2021-01-31'), make_date(2024, 2, 29), make_interval(days => 3, mins => 5), to_timestamp(86400.5), timestamp '2024-01-01' AT TIME ZONE 'UTC';
SELECT to_char(timestamp '2024-03-05 14:07:09', 'YYYY-MM-DD HH24:MI:SS Mon Dy "at" HH12 AM'), to_char(date '2024-03-05', 'FMMonth FMDD, YYYY'), 'infinity'::date > date '9999-12-31', isfinite(timestamp 'infinity'), now() = current_timestamp, current_date = now()::date;
SELECT date_trunc('fortnight', now());
SELECT * FROM generate_series(timestamp '2024-01-31', timestamp '2024-04-01', interval '1 month');
SELECT generate_series(5, 1, -2) * 2;
SELECT unnest(ARRAY['b', 'a']) ORDER BY 1;
SELECT nosuch(1);
SELECT length(1);
SELECT quote_literal(1), quote_literal(true), quote_literal(date '2024-03-05'), quote_literal(NULL), isfinite(interval '1 day');
SELECT log(0.5, 'infinity'::numeric), log('nan', -1.0), trim(both from 'xax', 'x'), trim(leading 'x' from 'xax');
SELECT timestamptz(1) '2024-03-05 01:02:03.456', interval(2) '1.239 s', numeric(3, 1) '1.26', varchar(2) 'abc', float8(1);
SELECT date_trunc('epoch', timestamp '2024-03-05');
SELECT date_trunc('timezone', timestamp '2024-03-05');
SELECT extract(timezone FROM date 'infinity');
SELECT 1 ORDER BY 1 FETCH FIRST NULL ROWS WITH TIES;
SELECT 1 ORDER BY 1 FETCH FIRST (NULL::int) ROWS WITH TIES;
SELECT width_bucket(0.99999999999999999999, 0, 1, 10), width_bucket(0.99999999999999999999, 1, 2, 10), width_bucket(1, 1, 1.00000000000000000001, 10);
