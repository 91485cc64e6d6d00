-- to_char of numbers.
SELECT p, v, to_char(v, p), to_char(v::float8, p), to_char(v::int, p) FROM unnest(ARRAY['999', '9999.99', '0000', '0999.990', 'FM9999.99', 'FM9990.00', 'FM0.099', '9,999.9', '9G999D99', 'FM9,999,999', 'S9999', '9999S', 'S9999.9', '9999MI', 'MI9999', 'FM9999MI', 'PL9999', '9999PL', 'SG9999', '99SG99', '9999PR', 'FM9999PR', 'L9999', '$9999.99', '9 9 9 9', '"x9"9999"%"', '9999V99', 'RN', 'FMrn', '9.99EEEE', '.99', '9.', 'FM.99', 'B9999', '', '99.9%']) p, unnest(ARRAY[0, 1, -1, 0.1, -0.004, 12.345, -485.8, 1234.51, 99999]) v ORDER BY 1, 2;
SELECT to_char(1, '9th'), to_char(12, 'FM99TH'), to_char(23, '99th'), to_char(-1, '9th'), to_char('NaN'::numeric, '9999.9'), to_char('Infinity'::float8, '99.9'), to_char(1234567.891::float4, '9999999.999'), to_char(0.1::float8, '0.99999999999999999999'), to_char(9223372036854775807, '9999999999999999999');
SELECT to_char(1, '9.9.9');
SELECT to_char(1, 'S9S');
-- to_number.
SELECT v, p, to_number(v, p) FROM (VALUES ('12,454.8-', '99G999D9S'), ('-34,338,492', '99G999G999'), ('<564646.654564>', '999999.999999PR'), ('0.00001-', '9.999999S'), ('5.01-', 'FM9.999999MI'), ('5 4 4 . 7', '9 9 9 . 9'), ('.01', 'FM9.99'), ('.-01', 'S99.99'), ('34,50', '999,99'), ('123,000', '999G'), ('$1,234.56', 'L9,999.99'), ('1234.56', 'L99,999.99'), ('42nd', '99th'), ('123456', '99999V99'), ('  12', '9999'), ('12.345', '99.9'), ('12345', '999'), ('+5', 'S9'), ('1', ''), ('USD 12', '"USD" 99')) t(v, p);
SELECT to_number('x', '9');
-- to_char of intervals and times of day.
SELECT v, to_char(v, 'YYYY MM DD HH24:MI:SS.MS'), to_char(v, 'HH12 HH AM SSSS US FMDD DDD'), to_char(v, 'YY Y CC Q W WW') FROM unnest('{1 year 2 months 3 days 04:05:06.789, 50 hours, -1 day -02:03:04, 0}'::interval[]) v;
SELECT to_char(interval '1 day', 'Day');
SELECT to_char(time '15:04:05', 'HH12:MI AM');
-- to_timestamp and to_date.
SELECT v, p, to_timestamp(v, p), to_date(v, p) FROM (VALUES ('05 Dec 2000', 'DD Mon YYYY'), ('0097/Feb/16 --> 08:14:30', 'YYYY/Mon/DD --> HH:MI:SS'), ('97/2/16 8:14:30', 'FMYYYY/FMMM/FMDD FMHH:FMMI:FMSS'), ('2011$03!18 23_38_15', 'YYYY-MM-DD HH24:MI:SS'), ('1985 January 12', 'YYYY FMMonth DD'), ('1,582nd VIII 21', 'Y,YYYth FMRM DD'), ('05121445482000', 'MMDDHH24MISSYYYY'), ('2000January09Sunday', 'YYYYFMMonthDDFMDay'), ('19971116', 'YYYYMMDD'), ('20000-1116', 'YYYY-MMDD'), ('1997 BC 11 16', 'YYYY BC MM DD'), ('-44-02-01', 'YYYY-MM-DD'), ('9-1116', 'Y-MMDD'), ('95-1116', 'YY-MMDD'), ('69', 'YY'), ('995-1116', 'YYY-MMDD'), ('2005426', 'YYYYWWD'), ('2005300', 'YYYYDDD'), ('2005527', 'IYYYIWID'), ('2005364', 'IYYYIDDD'), ('  20050302', 'YYYYMMDD'), ('2011-12-18 11:38 PM', 'YYYY-MM-DD HH12:MI PM'), ('2011-12-18 12:38 a.m.', 'YYYY-MM-DD HH12:MI a.m.'), ('2011-12-18 11:38 +05', 'YYYY-MM-DD HH12:MI TZH'), ('2011-12-18 11:38 -05:20', 'YYYY-MM-DD HH12:MI TZH:TZM'), ('2011-12-18 11:38 -0520', 'YYYY-MM-DD HH12:MI TZHTZM'), ('2011-12-18 11:38 +0200', 'YYYY-MM-DD HH12:MI TZHTZM'), ('2011-12-18 11:38 EST', 'YYYY-MM-DD HH12:MI TZ'), ('2011-12-18 11:38 +01:30', 'YYYY-MM-DD HH12:MI OF'), ('2018-11-02 12:34:56.025', 'YYYY-MM-DD HH24:MI:SS.MS'), ('2018-11-02 12:34:56.123456', 'YYYY-MM-DD HH24:MI:SS.FF3'), ('2018-11-02T12:34:56.3', 'YYYY-MM-DD"T"HH24:MI:SS.US'), ('2000+   JUN', 'YYYY/MON'), ('2000 - JUN', 'YYYY MON'), ('2000JUN', 'YYYY///MON'), ('2458849', 'J'), ('21 05', 'CC YY'), ('2015-02-11 86000', 'YYYY-MM-DD SSSS'), ('', 'YYYY'), ('2024', 'YYYY-MM-DD'), ('7.3.2024 extra', 'DD.MM.YYYY'), ('0000-02-01', 'YYYY-MM-DD')) t(v, p);
SELECT to_date('2023-02-29', 'YYYY-MM-DD');
SELECT to_date('2023-13-01', 'YYYY-MM-DD');
SELECT to_date('2023-xx', 'YYYY-MM');
SELECT to_date('2023 Foo', 'YYYY Mon');
SELECT to_date('2005527', 'YYYYIWID');
SELECT to_date('19971', 'YYYYMMDD');
SELECT to_date('1 2', 'MM MM');
SELECT to_date('2023 366', 'YYYY DDD');
SELECT to_timestamp('24:00', 'HH24:MI');
SELECT to_timestamp('13', 'HH');
SELECT to_timestamp('10000000000', 'FMYYYY');
SELECT to_timestamp('2000    JUN', 'FXYYYY MON');
SELECT to_char(9229, 'th');
SELECT to_char(0, 'TH');
SELECT to_char(0.4, 'FMth');
SELECT to_char(12, 'RNth');
SELECT to_char(-5, 'th');
SELECT to_char('NaN'::numeric, '999th');
SELECT to_char(9229, '9th');
