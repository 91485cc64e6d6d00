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

-- Two aggregates that each call random() draw separately.
SELECT sum(random()) = sum(random()), min(random()) = min(random()) FROM generate_series(1, 80);
SELECT array_agg(i ORDER BY random()) = array_agg(i ORDER BY random()) FROM generate_series(1, 80) i;

-- A WITH query with random() is computed once, also when only a correlated subquery reads it.
CREATE TABLE seat AS SELECT i AS id FROM generate_series(1, 500) i;
WITH drawn AS (SELECT id FROM seat ORDER BY random() LIMIT 120)
SELECT count(*) FROM seat WHERE EXISTS (SELECT 1 FROM drawn WHERE drawn.id = seat.id);
WITH shift AS (SELECT random(1, 1000000) AS n)
SELECT count(DISTINCT (SELECT n + seat.id FROM shift) - id) FROM seat;

-- An uncorrelated IN subquery that draws a random sample is drawn once.
CREATE TABLE ticket AS SELECT i AS id FROM generate_series(1, 600) i;
SELECT count(*) FROM ticket WHERE id IN (SELECT id FROM ticket ORDER BY random() LIMIT 100);
SELECT count(*) FROM ticket WHERE id NOT IN (SELECT id FROM ticket ORDER BY random() LIMIT 200);
SELECT count(*) FROM ticket WHERE id = ANY (SELECT id FROM ticket ORDER BY random() LIMIT 300);

-- random() between two bounds.
SELECT min(r), max(r), count(DISTINCT r), pg_typeof(min(r)) FROM (SELECT random(-1, 3) AS r FROM generate_series(1, 1000)) s;
SELECT random(5000000000, 5000000000), random(NULL::int, 2) IS NULL;
SELECT random(2, 1);
