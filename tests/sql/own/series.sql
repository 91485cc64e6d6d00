-- The questions about order that PostgreSQL lacks. DuckDB gives the same rows.
CREATE TABLE rate (currency text, t int, value int);
INSERT INTO rate VALUES ('usd', 10, 5), ('usd', 20, NULL), ('usd', 30, 7), ('usd', 40, 7), ('yen', 15, 1), ('yen', NULL, 2), (NULL, 1, 3);
CREATE TABLE payment (currency text, t int);
INSERT INTO payment VALUES ('usd', 9), ('usd', 20), ('usd', 35), ('yen', 99), ('yen', NULL), ('eur', 30), (NULL, 5);
SELECT p.currency, p.t, r.t FROM payment p ASOF JOIN rate r ON p.currency = r.currency AND p.t >= r.t ORDER BY 1, 2;
SELECT * FROM payment ASOF JOIN rate USING (currency, t) ORDER BY 1, 2;
SELECT p.t, r.t FROM payment p ASOF JOIN rate r ON p.t - 1 <= r.t WHERE r.value > 4 ORDER BY 1, 2;
SELECT currency, t, rank() OVER (PARTITION BY currency ORDER BY t DESC NULLS LAST) AS place FROM rate QUALIFY place = 1 ORDER BY 1;
SELECT t, lag(value IGNORE NULLS) OVER w, lead(value, 2, -1 IGNORE NULLS) OVER w, nth_value(value, 2 IGNORE NULLS) OVER w, last_value(value RESPECT NULLS) OVER w FROM rate WHERE currency = 'usd' WINDOW w AS (ORDER BY t) ORDER BY 1;
SELECT t, (median(value) OVER w * 2)::int, quantile_disc(value, 0.9) OVER w, count(DISTINCT value) OVER w, sum(DISTINCT value) OVER w, arg_min(t, value) OVER w FROM rate WHERE t > 0 WINDOW w AS (ORDER BY t ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) ORDER BY 1;
SELECT mode(value), arg_max(currency, t), min_by(value, t), arg_min(value, -abs(t - 20) * -1) FROM rate;
-- DuckDB 1.5 differs from here on. It pairs a NULL time, drops the left rows beside an empty side, and divides as floats.
SELECT p.currency, p.t, r.t FROM payment p ASOF LEFT JOIN rate r ON r.t > p.t AND r.currency IS NOT DISTINCT FROM p.currency ORDER BY 1, 2;
SELECT count(*), count(r.t) FROM payment p ASOF LEFT JOIN (SELECT * FROM rate WHERE false) r ON p.t >= r.t;
SELECT currency, sum(value) FROM rate GROUP BY ALL QUALIFY rank() OVER (ORDER BY sum(value) DESC) = 1;
SELECT t / 20 > 0 AS late, count(*), currency FROM rate WHERE t <> 15 GROUP BY ALL ORDER BY 1, 3;
-- ASOF and QUALIFY may still be names.
SELECT count(*) FROM payment asof JOIN rate ON asof.t >= rate.t;
SELECT qualify.t AS asof, t qualify FROM payment qualify WHERE t = 9;
SELECT * FROM payment p ASOF JOIN rate r ON p.t = r.t;
SELECT * FROM payment p ASOF JOIN rate r ON p.t > r.t AND p.t < r.value;
SELECT * FROM payment p ASOF FULL JOIN rate r ON p.t > r.t;
SELECT t FROM payment QUALIFY t > 0;
SELECT sum(t IGNORE NULLS) OVER () FROM payment;
-- Of values that are equal but look different, a frame shows the first of its own.
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE alike (i int, s text, span interval, n numeric, f float8);
INSERT INTO alike VALUES (1, 'a', '1 month', 1.0, 0), (2, 'A', '30 days', 1.00, '-0'), (3, 'b', '720 hours', 2, 1), (4, 'B', '1 day', 1.000, '-0'), (5, 'a', '24 hours', 2.0, 0);
SELECT i, array_agg(DISTINCT s COLLATE any_case) OVER w, array_agg(DISTINCT span) OVER w, sum(DISTINCT n) OVER w, array_agg(DISTINCT f) OVER w FROM alike WINDOW w AS (PARTITION BY i) ORDER BY 1;
SELECT i, string_agg(DISTINCT s COLLATE any_case, '') OVER w, sum(DISTINCT span) OVER w, array_agg(DISTINCT n) OVER w FROM alike WINDOW w AS (ORDER BY i ROWS 1 PRECEDING) ORDER BY 1;
SELECT i, array_agg(DISTINCT n) OVER w, sum(DISTINCT n) OVER w FROM alike WINDOW w AS (ORDER BY i ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) ORDER BY 1;
SELECT i, mode(n) OVER w, mode(span) OVER w, quantile_disc(n, 0) OVER w, quantile_disc(s COLLATE any_case, 0) OVER w, median(span) OVER w FROM alike WINDOW w AS (PARTITION BY i) ORDER BY 1;
SELECT i, mode(n) OVER w, mode(span) OVER w, quantile_disc(n, 0) OVER w, quantile_disc(s COLLATE any_case, 0) OVER w, median(span) OVER w FROM alike WINDOW w AS (ORDER BY i ROWS 1 PRECEDING) ORDER BY 1;
