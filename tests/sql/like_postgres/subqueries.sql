CREATE TABLE staff (id int PRIMARY KEY, team text, pay int);
INSERT INTO staff VALUES (1, 'a', 10), (2, 'a', 30), (3, 'a', 30), (4, 'b', 20), (5, 'b', NULL), (6, NULL, 50);
SELECT id FROM staff s WHERE pay > (SELECT avg(pay) FROM staff WHERE team = s.team) ORDER BY id;
SELECT id, (SELECT count(*) FROM staff WHERE team = s.team AND id <> s.id), (SELECT id FROM staff WHERE pay > s.pay ORDER BY pay, id LIMIT 1) FROM staff s ORDER BY id;
SELECT id, (SELECT count(*) + 1 FROM staff WHERE id = s.id + 3), (SELECT s.pay), (SELECT (SELECT s.id + t.id) FROM staff t WHERE t.id = 1) FROM staff s ORDER BY id;
SELECT (SELECT pay FROM staff WHERE false), (SELECT max(pay) FROM staff), ARRAY(SELECT pay FROM staff ORDER BY id DESC), ARRAY(SELECT 1 WHERE false);
SELECT (SELECT pay FROM staff);
SELECT (SELECT pay FROM staff WHERE team = s.team) FROM staff s;
SELECT id, CASE WHEN team IS NULL THEN (SELECT pay FROM staff WHERE team = s.team) END FROM staff s ORDER BY id;
SELECT (SELECT id, pay FROM staff);
-- IN and NOT IN with NULLs.
SELECT id, pay IN (SELECT pay FROM staff WHERE team = 'b'), pay NOT IN (SELECT pay FROM staff WHERE team = 'a'), pay IN (SELECT 1 WHERE false) FROM staff ORDER BY id;
SELECT count(*) FROM staff WHERE id NOT IN (SELECT pay FROM staff);
SELECT id, pay >= ALL (SELECT pay FROM staff WHERE team = s.team), pay < ANY (SELECT pay FROM staff WHERE team = s.team) FROM staff s ORDER BY id;
SELECT id, (team, pay) IN (SELECT team, max(pay) FROM staff GROUP BY team), (team, pay) = (SELECT team, pay FROM staff WHERE id = 2) FROM staff ORDER BY id;
SELECT id FROM staff s WHERE EXISTS (SELECT FROM staff WHERE pay = s.pay AND id <> s.id) OR NOT EXISTS (SELECT FROM staff WHERE team = s.team) ORDER BY id;
SELECT 1 IN (SELECT 1, 2);
-- An aggregate belongs to the query whose columns it reads.
SELECT team, (SELECT max(s.pay)), (SELECT count(*) FROM staff WHERE pay < min(s.pay)) FROM staff s GROUP BY team ORDER BY team;
SELECT team, (SELECT s.pay) FROM staff s GROUP BY team;
-- WITH.
WITH cut AS (SELECT team, percentile_cont(0.4) WITHIN GROUP (ORDER BY pay) AS p FROM staff GROUP BY team) SELECT id FROM staff JOIN cut USING (team) WHERE pay > p ORDER BY id;
WITH a(x) AS (VALUES (1), (2)), b AS (SELECT x * 10 AS x FROM a), staff AS (SELECT count(*) AS x FROM staff) SELECT * FROM a, b, staff, b AS c WHERE b.x < c.x ORDER BY 1;
WITH r AS (SELECT random() AS x) SELECT a.x = b.x FROM r a, r b;
SELECT id, (WITH peers AS (SELECT pay FROM staff WHERE team = s.team) SELECT (SELECT min(pay) FROM peers) + max(pay) FROM peers) FROM staff s ORDER BY id;
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a;
WITH unused AS (SELECT nosuch) SELECT 1;
-- Set operations.
SELECT pay FROM staff UNION SELECT 1.5 UNION SELECT NULL ORDER BY pay DESC;
SELECT NULL UNION ALL SELECT 2 UNION ALL SELECT '3' ORDER BY 1;
SELECT pay FROM staff INTERSECT VALUES (30), (30), (NULL), (7) ORDER BY 1;
SELECT pay FROM staff INTERSECT ALL VALUES (30), (30), (30), (10) ORDER BY 1;
SELECT pay FROM staff EXCEPT ALL VALUES (30), (NULL), (50) ORDER BY 1;
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 EXCEPT SELECT 4;
(SELECT id FROM staff ORDER BY id LIMIT 2) UNION ALL (SELECT id FROM staff ORDER BY id DESC LIMIT 1) ORDER BY id DESC OFFSET 1;
VALUES (2, 'b'), (1.5, NULL) ORDER BY -column1;
SELECT 1 UNION SELECT 1, 2;
SELECT 1 UNION SELECT 'a'::text;
VALUES (1), (1, 2);
-- Views.
CREATE VIEW payroll (name, total) AS WITH paid AS (SELECT * FROM staff WHERE pay > 0) SELECT team, sum(pay) FROM paid GROUP BY team;
CREATE VIEW dearest AS SELECT name FROM payroll ORDER BY total DESC LIMIT 1;
WITH staff AS (SELECT 1) SELECT * FROM payroll p, dearest d WHERE p.name <> d.name;
CREATE OR REPLACE VIEW dearest AS SELECT name, total FROM payroll WHERE total < 30;
TABLE dearest;
DROP TABLE staff;
DROP TABLE payroll;
DROP VIEW payroll CASCADE;
TABLE dearest;
-- Large enough that running a subquery for each row would be felt.
CREATE TABLE big AS SELECT i, i % 2000 AS k, md5(i::text) AS pad FROM generate_series(1, 8000) i;
SELECT sum((SELECT count(*) FROM big WHERE k = b.k AND pad < b.pad)), sum((SELECT i FROM big WHERE k = b.k AND i < b.i ORDER BY i DESC LIMIT 1)) FROM big b;
SELECT i, (SELECT array_agg(i ORDER BY pad) FILTER (WHERE i > 2000) FROM big WHERE k = b.k AND i < b.i), (SELECT 1 + i FROM big WHERE k = b.k AND i > b.i + 4000) FROM big b WHERE k = 1 ORDER BY i;
CREATE INDEX ON big (k);
SELECT count(*), sum(i) FROM big b WHERE pad = (SELECT max(pad) FROM big WHERE k = b.k);
SELECT count(*) FROM big WHERE pad NOT IN (SELECT md5((i * 3)::text) FROM big);
SELECT count(*), min(p) FROM (SELECT left(pad, 3) AS p FROM big EXCEPT ALL SELECT right(pad, 3) FROM big) s;
WITH twice AS (SELECT * FROM big WHERE i % 3 > 0) SELECT count(*), max(a.pad || b.pad) FROM twice a JOIN twice b ON a.i = b.i + 1;
