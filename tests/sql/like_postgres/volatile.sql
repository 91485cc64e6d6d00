-- Whatever calls random() is drawn as often as it is written, and no more.
CREATE TABLE t (id int PRIMARY KEY);
INSERT INTO t SELECT generate_series(1, 400);
SELECT count(*) FILTER (WHERE id IN (SELECT id FROM t ORDER BY random() LIMIT 70)) FROM t;
SELECT count(*) FROM t a JOIN (VALUES (0)) AS b(n) ON a.id + n IN (SELECT id FROM t ORDER BY random() LIMIT 70);
SELECT count(*) FROM t WHERE id + 0 * random() IN (SELECT id FROM t ORDER BY random() LIMIT 70);
SELECT count(*) FROM t WHERE id IN (VALUES (random(1, 400)));
SELECT count(*) FROM t a WHERE EXISTS (SELECT FROM t b WHERE b.id = a.id AND b.id IN (SELECT id FROM t ORDER BY random() LIMIT 70));
WITH w AS NOT MATERIALIZED (SELECT random() AS r) SELECT a.r = b.r FROM w a, w b;
WITH w AS (VALUES (random())), u AS (TABLE w) SELECT count(DISTINCT (SELECT column1 + 0 * id FROM u)) FROM t;
WITH w AS (SELECT random() FROM generate_series(1, 1000) a, generate_series(1, 1000) b, generate_series(1, 1000) c)
SELECT count(*) FROM (SELECT * FROM w LIMIT 3) AS few;
SELECT count(*) IN (0, 40) FROM (SELECT 7 + 0 * i AS id FROM generate_series(1, 40) AS g(i) OFFSET 0) a WHERE id IN (SELECT id FROM t WHERE random() < 0.5);
SELECT count(DISTINCT (SELECT v FROM (VALUES (random())) AS r(v) WHERE id > 0 OFFSET 0)) FROM t;
SELECT sum(random()) OVER () = sum(random()) OVER () FROM t LIMIT 1;
SELECT count(*) FROM (SELECT DISTINCT sum(random()) FROM t ORDER BY sum(random())) AS q;
SELECT min(n), max(n) FROM (SELECT count(*) OVER (ORDER BY random() RANGE BETWEEN 0 PRECEDING AND 0 FOLLOWING) AS n FROM t) AS q;
