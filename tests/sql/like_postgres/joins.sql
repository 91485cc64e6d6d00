CREATE TABLE l (k int, a text);
CREATE TABLE r (k bigint, b text);
INSERT INTO l VALUES (1, 'l1'), (2, 'l2'), (2, 'l2b'), (NULL, 'lnull'), (4, 'l4');
INSERT INTO r VALUES (2, 'r2'), (2, 'r2b'), (3, 'r3'), (NULL, 'rnull'), (4, 'r4');
SELECT * FROM l JOIN r ON l.k = r.k ORDER BY a, b;
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND b <> 'r4' ORDER BY a, b;
SELECT * FROM l LEFT JOIN r ON l.k = r.k WHERE b IS NULL ORDER BY a;
SELECT * FROM l RIGHT JOIN r USING (k) ORDER BY b, a;
SELECT k, l.k, r.k, pg_typeof(k) FROM l FULL JOIN r USING (k) ORDER BY a, b;
SELECT * FROM l NATURAL JOIN r ORDER BY a, b;
SELECT j.* FROM (l FULL JOIN r USING (k) FULL JOIN (VALUES (3, 'v3'), (9, 'v9')) v(k, c) USING (k)) j(key) ORDER BY 1, 2, 3;
SELECT a, b FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k AND l.k IS NULL;
SELECT a, count(b) FROM l LEFT JOIN r ON l.k < r.k GROUP BY a ORDER BY a;
SELECT count(*) FROM l CROSS JOIN r, l AS again;
SELECT a, one FROM l LEFT JOIN (SELECT k, 1 AS one FROM r) s USING (k) WHERE coalesce(one, 0) = 0 ORDER BY a;
SELECT count(*) FROM l FULL JOIN r ON false;
-- Names.
SELECT k FROM l, r;
SELECT l.k FROM l AS m;
SELECT l.b FROM l, r;
SELECT * FROM l, l;
SELECT * FROM l JOIN r USING (a);
SELECT * FROM l, r JOIN l AS m ON l.k = m.k;
SELECT * FROM l, (SELECT l.k) s;
SELECT * FROM l AS m(x, y, z);
SELECT * FROM nosuch;
-- Inputs that outgrow a small work_mem, one of them nearly all on one key.
CREATE TABLE even AS SELECT i, i % 1500 AS k, md5(i::text) AS pad FROM generate_series(1, 6000) i;
CREATE TABLE skewed AS SELECT i, CASE WHEN i % 10 = 0 THEN i WHEN i % 97 > 0 THEN 7 END AS k, repeat('x', i % 90) AS pad FROM generate_series(1, 6000) i;
SELECT count(*), sum(e.i::bigint * s.i), sum(length(s.pad || e.pad)) FROM even e JOIN skewed s USING (k);
SELECT count(*), count(e.i), count(s.i), max(e.pad || s.pad) FROM even e FULL JOIN skewed s ON e.k = s.k AND e.i < s.i;
SELECT count(*), sum(length(pad)) FROM skewed s WHERE EXISTS (SELECT FROM even e WHERE e.k = s.k AND e.pad > 'c');
SELECT count(*), max(pad) FROM even e WHERE NOT EXISTS (SELECT FROM skewed s WHERE e.k = s.k AND s.pad <> e.pad);
-- Lookups in an index.
CREATE INDEX ON even (k, i);
ANALYZE;
SELECT a, min(e.i), count(e.i) FROM l LEFT JOIN even e ON e.k = l.k AND e.i > 2000 GROUP BY a ORDER BY a;
SELECT k, i FROM even WHERE (k, i) > (1498, 3000) ORDER BY k, i LIMIT 4;

-- In an inner join, a USING column takes the value of the side that needs no cast.
CREATE TABLE coin (worth int);
INSERT INTO coin VALUES (1), (2), (5);
CREATE TABLE fare (worth numeric, zone text);
INSERT INTO fare VALUES (2.00, 'inner'), (3.50, 'middle'), (5.00, 'outer');
SELECT worth, zone FROM coin JOIN fare USING (worth) ORDER BY 1;
SELECT worth, zone FROM fare JOIN coin USING (worth) ORDER BY 1;
SELECT worth, zone FROM coin LEFT JOIN fare USING (worth) ORDER BY 1;
