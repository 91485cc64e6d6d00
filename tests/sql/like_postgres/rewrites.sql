-- The planner's rewrites, with NULLs, empty inputs, errors and volatile functions.
CREATE TABLE o (id int PRIMARY KEY, k int, x numeric, f float8);
INSERT INTO o VALUES (1, 1, 1.0, 0), (2, 1, 1.00, '-0'), (3, 2, 2, 1), (4, NULL, NULL, NULL), (5, 9, 0, 2), (6, 0, 3, 3);
CREATE TABLE t AS SELECT i AS id, nullif(i % 4, 3) AS k, nullif(i % 7, 5) AS n, CASE WHEN i % 4 = 0 THEN 'bad' ELSE i::text END AS v
FROM generate_series(1, 60) AS g(i);
CREATE TABLE none (k int, n int);

-- Subqueries that run for all outer values at once.
SELECT id, (SELECT id FROM t WHERE t.k = o.k ORDER BY id DESC LIMIT 1 OFFSET 2) FROM o ORDER BY 1;
SELECT id, ARRAY(SELECT id FROM t WHERE t.k = o.k AND t.id < o.id * 5) FROM o ORDER BY 1;
SELECT id, ARRAY(SELECT n FROM t WHERE t.k = o.k ORDER BY n DESC, id LIMIT o.id) FROM o ORDER BY 1;
SELECT id, (SELECT string_agg(v, ',') FROM (SELECT * FROM t ORDER BY id DESC LIMIT 9) s WHERE s.k <= o.k) FROM o ORDER BY 1;
SELECT id, (SELECT id FROM t WHERE t.k = o.k LIMIT 1) FROM o ORDER BY 1;
SELECT id, (SELECT (o.x + count(*))::text || o.f FROM t WHERE t.k = o.k AND t.n > o.x) FROM o ORDER BY 1;
SELECT id, (SELECT count(*) FROM none WHERE none.k < o.k), (SELECT sum(o.k + n) FROM t WHERE t.k IS NOT DISTINCT FROM o.k) FROM o ORDER BY 1;
SELECT id, (SELECT count(*) FROM t WHERE t.k = o.k AND n < o.id HAVING count(*) > 2) FROM o ORDER BY 1;
SELECT id FROM o WHERE EXISTS (SELECT FROM t WHERE t.k = o.k AND NOT EXISTS (SELECT FROM t u WHERE u.id = t.id + o.id AND u.n > 0)) ORDER BY 1;
SELECT id, (SELECT id FROM t WHERE t.k = o.k AND t.id > o.id ORDER BY id LIMIT 2) FROM o ORDER BY 1;
SELECT id, (SELECT id FROM t WHERE t.k = o.k ORDER BY id LIMIT o.id - 2) FROM o WHERE id < 4 ORDER BY 1;
SELECT (SELECT n FROM t WHERE t.k = none.k ORDER BY id LIMIT 1) FROM none;

-- They fail only where an outer row asks.
SELECT id, (SELECT v::int FROM t WHERE t.k = o.k AND v::int > o.id ORDER BY t.id LIMIT 1) FROM o WHERE k > 0 ORDER BY 1;
SELECT id, CASE WHEN k > 0 THEN (SELECT max(v::int) FROM t WHERE t.k = o.k AND t.id < 40 / o.k) END FROM o ORDER BY 1;
SELECT id, (SELECT max(v::int) FROM t WHERE t.k = o.k AND t.id > o.id) FROM o ORDER BY 1;
SELECT id, k = 0 OR 6 / k IN (SELECT n FROM t), coalesce(nullif(k, 2), (SELECT min(id) FROM t WHERE id > 8 / o.k)) FROM o ORDER BY 1;
SELECT id, CASE k + 0 WHEN 0 THEN 0 ELSE (SELECT count(*) FROM t WHERE t.k = 2 / o.k) END FROM o ORDER BY 1;
SELECT id, (SELECT count(*) FROM t WHERE t.k = o.k + 0 AND t.id > o.id) BETWEEN 1 AND 14 FROM o ORDER BY 1;
SELECT id, k = 0 OR EXISTS (SELECT FROM t WHERE t.id * o.id = 60 / o.k), k > 1 AND EXISTS (SELECT FROM t WHERE n > o.k GROUP BY v) FROM o ORDER BY 1;
SELECT id, (SELECT count(*) FROM t a, t b WHERE a.k = o.k AND b.n = o.id) FROM o ORDER BY 1;
SELECT id FROM o WHERE NOT EXISTS (SELECT n FROM t WHERE t.k > o.k UNION SELECT n FROM none UNION ALL SELECT id FROM t WHERE n = o.id + 2) ORDER BY 1;

-- Rows in IN.
SELECT k, n, (k, n) IN (SELECT k, n FROM t WHERE id < 50 AND n < 3) FROM t WHERE id < 15 ORDER BY id;
SELECT count(*) FILTER (WHERE m), count(*) FILTER (WHERE NOT m), count(*) FILTER (WHERE m IS NULL)
FROM (SELECT (id % 9, k, n) NOT IN (SELECT id % 8, k, n FROM t WHERE id > 9) AS m FROM t) s;
SELECT id, (k, id) NOT IN (SELECT k, n FROM none), (k, id) IN (SELECT k, n FROM t) FROM o ORDER BY 1;
SELECT id, id > ALL (SELECT n FROM t WHERE t.k = o.k), id < ANY (SELECT n FROM t), id <> ANY (SELECT 3 FROM t) FROM o ORDER BY 1;
SELECT id, k = ANY (ARRAY(SELECT k FROM t)), k <> ALL (ARRAY(SELECT k FROM none)), k = ANY ('{1, NULL}'), k = ANY ('{}') FROM o ORDER BY 1;
SELECT count(*) FILTER (WHERE n = ANY ((SELECT array_agg(k) FROM t)::int[])), count(n = ANY ((SELECT array_agg(k) FROM t)::int[])) FROM t;

-- One key or another.
SELECT count(*), sum(a.id * b.id) FROM t a JOIN t b ON a.k = b.n OR a.v = b.v OR a.n = b.k;
SELECT count(*), count(b.id) FROM t a LEFT JOIN t b ON a.id = b.n * 9 OR a.n = b.id AND b.k = 1;
SELECT count(*) FROM t a WHERE NOT EXISTS (SELECT FROM t b WHERE a.id = b.n OR a.n = b.id + 3);
SELECT count(*) FROM t a JOIN t b ON a.k = b.n OR b.n IS NULL AND a.k IS NULL;
SELECT count(*) FROM t a JOIN t b ON NOT (a.k <> b.n OR a.n < b.k OR b.k IS NULL);

-- Aggregates below a join.
CREATE TABLE many AS SELECT i AS id, i % 4 AS k, CASE WHEN i % 4 = 3 THEN 'bad' ELSE (i % 10)::text END AS v FROM generate_series(1, 4000) AS g(i);
SELECT o.id, count(*), sum(v::int), max(v), count(*) FILTER (WHERE m.id < 9) FROM many m JOIN o USING (k) GROUP BY 1 ORDER BY 1;
SELECT o.id, count(m.id), sum(m.id) FROM o LEFT JOIN many m USING (k) GROUP BY 1 ORDER BY 1;
SELECT o.id, count(*), count(coalesce(m.id, 0)) FROM o LEFT JOIN many m USING (k) GROUP BY 1 ORDER BY 1;
SELECT count(*), sum(m.id) FROM many m JOIN none USING (k);
SELECT sum(v::int) FROM many m JOIN o ON o.id = m.k;
CREATE TABLE scales AS SELECT round(1, i % 3) AS x FROM generate_series(1, 3000) AS g(i);
SELECT s.x::text, count(*) FROM scales s JOIN o USING (x) GROUP BY 1 ORDER BY 1;

-- What is drawn once is not drawn again.
SELECT count(*) FROM (SELECT r, (SELECT s.r + max(id) * 0 FROM t WHERE t.id < s.id + 9) AS same FROM (SELECT id, random() AS r FROM t) s) q WHERE r = same;
WITH w AS (SELECT id, random() AS r FROM t) SELECT count(*) FROM w a JOIN w b USING (id, r) WHERE a.id < 9 AND b.id < 20;
SELECT count(DISTINCT r) > 50 FROM (SELECT random() AS r FROM t a JOIN t b ON a.id = b.id OR a.id = b.n) s;

-- Indexes.
CREATE TABLE p AS SELECT i AS id, nullif(i % 50, 7) AS a, nullif(i % 11, 3) AS b, 'n' || i % 700 || '_' || i % 3 AS s FROM generate_series(1, 5000) AS g(i);
CREATE INDEX ON p (a DESC, b, id);
CREATE INDEX ON p (s DESC);
CREATE INDEX ON p (id);
ANALYZE p;
SELECT a, b, id FROM p WHERE a IN (9, 3, NULL, 3) AND b = 4 AND id < 1200 ORDER BY a, id DESC;
SELECT a, b, id FROM p WHERE a IS NULL AND b IS NULL AND id > 3000 ORDER BY id;
SELECT a, b, id FROM p WHERE a < 9 OR a = 9 AND (b > 9 OR b = 9 AND id >= 4000) ORDER BY a DESC, b, id LIMIT 4;
SELECT a, b, id FROM p WHERE (a, b) > (48, NULL) ORDER BY a, b DESC, id DESC LIMIT 2;
SELECT count(*) FROM p WHERE s LIKE 'n69\_%' OR s LIKE 'n12_\_1' OR id = 69 OR id = 5;
SELECT min(a), max(a), min(s), max(s) FROM p;
SELECT min(b), max(b) FROM p WHERE a = 7 OR a = 99;
SELECT max(b), min(b) FROM p WHERE a = 8;
SELECT cardinality(list), list[id], list[id - 3], list[700] FROM (SELECT id, array_agg(b) OVER () AS list FROM p WHERE id < 6) s ORDER BY id;

-- Years as ranges.
CREATE TABLE days (d date, ts timestamp);
INSERT INTO days SELECT x::date, x::timestamp FROM unnest(ARRAY['2019-12-31 23:59:59.999999', '2020-01-01', '2020-12-31 23:59:59',
    '2021-01-01', '2022-06-01', '0001-01-01', '0001-12-31 BC', 'infinity', '-infinity', NULL]) AS u(x);
SELECT (SELECT count(*) FROM days WHERE extract(year FROM d) = 2020), (SELECT count(*) FROM days WHERE extract(year FROM ts) > 2020),
       (SELECT count(*) FROM days WHERE extract(year FROM ts) < 1), (SELECT count(*) FROM days WHERE extract(year FROM d) <= 2020),
       (SELECT count(*) FROM days WHERE extract(year FROM ts) IN (2020, 2022)), (SELECT count(*) FROM days WHERE extract(year FROM d) >= 2020.5),
       (SELECT count(*) FROM days WHERE extract(year FROM d) IN (2020, 2021, NULL)), (SELECT count(*) FROM days WHERE extract(year FROM d) <> 2020);
