-- An error is raised for a row that the query needs, and for no other.
CREATE TABLE wanted (k int, x int);
INSERT INTO wanted VALUES (1, 34), (3, 7), (4, NULL), (NULL, 1);
CREATE TABLE raw (k int, at int, v text);
INSERT INTO raw VALUES (1, 1, '34'), (2, 1, 'blue'), (3, 1, '180'), (2, 2, '5'), (1, 2, '51'), (3, 2, NULL), (NULL, 1, 'red');
CREATE VIEW figure AS SELECT k, at, v::int AS n FROM raw;
CREATE VIEW doubled AS SELECT k, at, 2 * n AS m, n FROM figure;

-- A view's columns.
SELECT k, m, n FROM doubled JOIN wanted USING (k) ORDER BY 1, 2;
SELECT w.k, n FROM wanted w LEFT JOIN figure f ON f.k = w.k ORDER BY 1, 2;
SELECT w.k, n FROM figure f RIGHT JOIN wanted w ON f.k = w.k AND n > x ORDER BY 1, 2;
SELECT w.k, c FROM wanted w LEFT JOIN (SELECT k, coalesce(10 / at, 0) AS c FROM raw) f ON f.k = w.k ORDER BY 1, 2;
SELECT CASE WHEN k IN (1, 3) THEN m END FROM doubled ORDER BY 1;
SELECT sum(n) FILTER (WHERE k <> 2), max(m) FILTER (WHERE k = 1), count(*) FROM doubled;
SELECT k, at, sum(n) FILTER (WHERE k <> 2) OVER (PARTITION BY k) FROM figure ORDER BY 1, 2;
SELECT k, array_agg(at ORDER BY n DESC) FILTER (WHERE k <> 2) FROM figure GROUP BY k ORDER BY k;
SELECT n FROM figure f WHERE EXISTS (SELECT FROM wanted w WHERE w.k = f.k) ORDER BY 1;
SELECT n, (SELECT count(*) FROM wanted u WHERE u.x < n) FROM figure JOIN wanted USING (k) ORDER BY 1;
SELECT n FROM figure JOIN wanted USING (k) UNION ALL SELECT m FROM doubled WHERE k IN (SELECT k FROM wanted) ORDER BY 1;
SELECT count(*) FROM figure a JOIN figure b USING (k);
SELECT sum(n) FROM figure JOIN (VALUES (2)) AS v(k) USING (k);
SELECT sum(n) FILTER (WHERE k = 2) FROM figure;

-- Correlated subqueries.
SELECT k, (SELECT max(n) FROM figure f WHERE f.k = w.k) FROM wanted w ORDER BY 1;
SELECT k, (SELECT sum(v::int + 1) FILTER (WHERE at = 1) FROM raw r WHERE r.k = w.k) FROM wanted w ORDER BY 1;
SELECT k, (SELECT count(*) FROM figure f WHERE f.k = w.k AND n > 40) FROM wanted w ORDER BY 1;
SELECT k, (SELECT min(v::int) FROM raw r WHERE r.k = w.k AND at < x) FROM wanted w ORDER BY 1;
SELECT k, (SELECT at FROM raw r WHERE r.k = w.k AND v::int > 50) FROM wanted w ORDER BY 1;
SELECT k, (SELECT at FROM raw r WHERE r.k = w.k ORDER BY v::int DESC LIMIT 1) FROM wanted w ORDER BY 1;
SELECT k, (SELECT at FROM raw r WHERE r.k = w.k AND at < x ORDER BY v::int LIMIT 1) FROM wanted w ORDER BY 1;
SELECT k, (SELECT max(v::int) FROM raw r WHERE r.k = w.k GROUP BY r.k) FROM wanted w ORDER BY 1;
SELECT k, x IN (SELECT v::int FROM raw r WHERE r.k = w.k) FROM wanted w ORDER BY 1;
SELECT k FROM wanted w WHERE x NOT IN (SELECT n FROM figure f WHERE f.k = w.k) ORDER BY 1;
SELECT k, CASE WHEN k <> 2 THEN (SELECT max(v::int) FROM raw r WHERE r.k = w.k) END FROM (VALUES (1), (2)) AS w(k) ORDER BY 1;
SELECT k, (SELECT count(*) FROM figure f WHERE f.k = w.k) FROM (VALUES (1), (2)) AS w(k) ORDER BY 1;

-- Each of these needs the bad row.
SELECT (SELECT max(v::int) FROM raw r WHERE r.k = w.k) FROM (VALUES (1), (2)) AS w(k);
SELECT (SELECT count(*) FROM raw r WHERE r.k = w.k AND v::int > 9) FROM (VALUES (1), (2)) AS w(k);
SELECT (SELECT min(v::int) FROM raw r WHERE r.k = w.k AND at <= w.k) FROM (VALUES (1), (2)) AS w(k);
SELECT (SELECT at FROM raw r WHERE r.k = w.k ORDER BY v::int LIMIT 1) FROM (VALUES (1), (2)) AS w(k);
SELECT (SELECT at FROM raw r WHERE r.k = w.k AND at <= w.k ORDER BY v::int LIMIT 1) FROM (VALUES (1), (2)) AS w(k);
SELECT (SELECT sum(1 / (at - 2)) FROM raw r WHERE r.k = w.k) FROM (VALUES (1), (2)) AS w(k);
SELECT 9 IN (SELECT v::int FROM raw r WHERE r.k = w.k) FROM (VALUES (1), (2)) AS w(k);
SELECT k FROM (VALUES (1), (2)) AS w(k) WHERE 9 IN (SELECT v::int FROM raw r WHERE r.k = w.k);
SELECT k FROM (VALUES (1), (2)) AS w(k) WHERE NOT EXISTS (SELECT FROM raw r WHERE r.k = w.k AND v::int > 999);
SELECT 1 / (i - 3) FROM generate_series(1, 5) i GROUP BY 1 ORDER BY 1 LIMIT 0;

-- A correlated subquery does not fail on rows that no outer row selects.
CREATE TABLE metric (name text PRIMARY KEY);
CREATE TABLE setting (name text, value text);
INSERT INTO metric VALUES ('depth'), ('length'), ('mass');
INSERT INTO setting VALUES ('mass', '70'), ('mass', '72'), ('length', '180'), ('colour', 'teal');
SELECT name, (SELECT max(value::int) FROM setting s WHERE s.name = m.name) FROM metric m ORDER BY 1;
SELECT name, (SELECT count(*) FROM setting s WHERE s.name = m.name AND value::int > 71) FROM metric m ORDER BY 1;
SELECT name FROM metric m WHERE 70 IN (SELECT value::int FROM setting s WHERE s.name = m.name) ORDER BY 1;

-- A view's computed column is not evaluated for rows that a join drops.
CREATE TABLE answer (question int, reply text);
INSERT INTO answer VALUES (1, '34'), (2, 'blue'), (3, '180'), (2, 'green'), (1, '51');
CREATE TABLE counted (question int PRIMARY KEY);
INSERT INTO counted VALUES (1), (3);
CREATE VIEW amounts AS SELECT question, reply::int AS amount FROM answer;
SELECT question, amount FROM amounts JOIN counted USING (question) ORDER BY 1, 2;
SELECT sum(amount) FROM amounts WHERE question IN (SELECT question FROM counted);
