-- Each quick path at its edges, where it must hand over to the general one.

-- Numerics in 64 bits: near the limits, with NULLs, and with scales that differ between and within columns.
CREATE TABLE n (id int, a numeric(30, 2), b numeric(30, 5), c numeric);
INSERT INTO n VALUES (1, NULL, 1, 1.0), (2, 0, 0, 1.00), (3, -1.25, NULL, 'NaN'), (4, 92233720368547758.07, 0.00001, 0),
    (5, -92233720368547758.08, -92233720368547.75808, 9223372036854775808), (6, 30370004.99, 30370.00500, -7),
    (7, 92233720368547758.08, 2, NULL);
SELECT id, a + b, a - b, a * b, a + a, -1 * a, a - 0.01, a < b, a = b, a >= 92233720368547758.07, c * id FROM n ORDER BY 1;
SELECT id, a + b, a - b, a * b, a + a, a * a, a > b, b <= 1 FROM n WHERE id < 4 ORDER BY 1;
SELECT k, (SELECT (a + b) || ' ' || (a - 0.01) || ' ' || a * b || ' ' || (a > b) FROM n WHERE id = k OFFSET 0)
FROM generate_series(1, 7) AS g(k) ORDER BY 1;
SELECT sum(a), sum(b), sum(c), sum(abs(a)), round(avg(a), 2) FROM n WHERE id < 7;
SELECT i % 3, sum(a), sum(-a), sum(a * (i % 2 * 2 - 1)) FROM n, generate_series(1, 700) AS g(i) WHERE id = 4 GROUP BY 1 ORDER BY 1;
SELECT sum(x) FROM (VALUES (1.5), (-1.5), (0.000), (2)) AS v(x);
SELECT a, c FROM n, generate_series(1, 2) WHERE id < 7 ORDER BY a DESC, c;
SELECT count(*) FROM (SELECT c FROM n GROUP BY c) AS q;

-- Short texts are compared and hashed as two words: every length, differing in every place.
CREATE TABLE t AS
SELECT n, at, substr(repeat('a', at - 1) || 'b' || repeat('a', 20), 1, n) AS s
FROM generate_series(0, 18) AS g(n), generate_series(1, 19) AS h(at) WHERE at <= n + 1;
SELECT count(*), count(DISTINCT s), (SELECT count(*) FROM (SELECT s FROM t GROUP BY s) AS q) FROM t;
SELECT count(*) FILTER (WHERE x.s = y.s), count(*) FILTER (WHERE x.s <> y.s) FROM t x, t y;
SELECT count(*) FROM t x JOIN t y USING (s);

-- IN lists as bitmaps, as words, and searched.
SELECT s FROM t WHERE s IN ('', 'b', 'aab', 'aaaab', 'aaaaaaaaaaaaaaaa', 'c') ORDER BY n, at;
SELECT count(*) FROM t WHERE s IN ('b', 'aaaaaaaaaaaaaaaaa');
SELECT count(*) FROM t WHERE nullif(s, 'a') NOT IN ('b', 'ab', 'ba', 'aa', 'aaa', 'aab', 'aba', 'baa', '');
SELECT i, i IN (-2, 0, 4093), i IN (-2, 0, 4094), i IN (1, NULL), i NOT IN (9223372036854775807, 9223372036854775806)
FROM (VALUES (-9223372036854775807 - 1), (-3), (-2), (0), (1), (4093), (4094), (4095), (9223372036854775807), (NULL)) AS v(i)
ORDER BY 1;

-- LIKE by pieces, whose ends may not overlap.
SELECT s, s LIKE 'a%a', s LIKE '%ab%ba%', s LIKE 'ab%%b', s NOT LIKE '%', s LIKE '%é', s LIKE 'a\%%', s LIKE s || '%'
FROM (VALUES (''), ('a'), ('aa'), ('ab'), ('aba'), ('abb'), ('abba'), ('a%é'), (NULL)) AS v(s) ORDER BY 1;

-- A part that is computed once must not be computed where a CASE guards it.
SELECT i, (i + 1) * 2, (i + 1) * 2 * (i + 1), CASE WHEN i <> 0 THEN 6 / i END, CASE WHEN i <> 0 THEN 6 / i + (i + 1) END
FROM generate_series(-1, 1) AS g(i) ORDER BY 1;
SELECT count(*) FILTER (WHERE x = y) FROM (SELECT random() + i AS x, random() + i AS y FROM generate_series(1, 99) AS g(i) OFFSET 0) AS q;

-- A series is divided by counting, not by stepping.
SELECT * FROM generate_series(9223372036854775805, 9223372036854775807) WITH ORDINALITY;
SELECT * FROM generate_series(9223372036854775807, -9223372036854775807 - 1, -9223372036854775807);
SELECT count(*), min(i), max(i), sum(i * n) FROM generate_series(1000, -1000, -7) WITH ORDINALITY AS g(i, n);
SELECT (SELECT count(*) FROM generate_series(2, 1, 5)), (SELECT count(*) FROM generate_series(1, 2, -5)), (SELECT count(*) FROM generate_series(3, 3, -5));
SELECT count(*), max(d) FROM generate_series(timestamp '2024-01-31', '2044-01-01', '1 month') AS g(d);
