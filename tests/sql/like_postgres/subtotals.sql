CREATE TABLE sale (region text, kind text, n int, price numeric(6, 2));
INSERT INTO sale VALUES ('north', 'tea', 3, 1.50), ('north', 'jam', 5, 2.25), ('south', 'tea', 3, NULL), ('south', NULL, 1, 9), (NULL, 'tea', NULL, 4), ('north', 'tea', 7, 1.50);
CREATE TABLE nothing (a int, b int);
SELECT region, kind, grouping(region, kind), count(*), sum(n), avg(price), min(price) FROM sale GROUP BY ROLLUP (region, kind) ORDER BY 3, 1, 2;
SELECT region, kind, grouping(kind), grouping(region), count(DISTINCT n), string_agg(n::text, '' ORDER BY n DESC), percentile_cont(0.5) WITHIN GROUP (ORDER BY n) FROM sale GROUP BY CUBE (region, kind) ORDER BY 3, 4, 1, 2;
SELECT region, kind, n, count(*) FROM sale GROUP BY region, GROUPING SETS (ROLLUP (kind), (kind, n), ()) ORDER BY 1, 2, 3, 4;
SELECT region, kind, count(*) FROM sale GROUP BY DISTINCT ROLLUP (region, kind), ROLLUP (region) ORDER BY 1, 2, 3;
SELECT region, kind, n, count(*) FROM sale GROUP BY ROLLUP ((region, kind), n) ORDER BY 1, 2, 3, 4;
-- An aggregate sees the values that a subtotal hides.
SELECT n, sum(n), count(n), n + 1, coalesce(n, -1) FROM sale GROUP BY ROLLUP (n) ORDER BY 1, 2;
SELECT n % 2 AS odd, sum(n) FILTER (WHERE kind = 'tea') FROM sale GROUP BY ROLLUP (odd) ORDER BY 1, 2;
SELECT upper(region), count(*) FROM sale GROUP BY CUBE (1) ORDER BY grouping(upper(region)), 1;
SELECT 'all' AS scope, count(*) FROM sale GROUP BY ROLLUP (1) ORDER BY 1;
-- A filter on a key is not one on the rows.
SELECT region, sum(n) FROM sale GROUP BY ROLLUP (region) HAVING region IS NULL ORDER BY 2;
SELECT * FROM (SELECT region, kind, sum(n) FROM sale GROUP BY CUBE (region, kind)) s WHERE region = 'north' ORDER BY 2;
SELECT region, rank() OVER (PARTITION BY grouping(region) ORDER BY sum(n)) FROM sale GROUP BY ROLLUP (region) ORDER BY 1, 2;
SELECT region, (SELECT count(*) FROM sale o WHERE o.region = s.region), (SELECT grouping(s.region)) FROM sale s GROUP BY ROLLUP (region) ORDER BY 3, 1;
SELECT s.n, (SELECT string_agg(c::text, ',' ORDER BY c) FROM (SELECT count(*) AS c FROM sale o WHERE o.n > s.n GROUP BY ROLLUP (kind)) x) FROM sale s ORDER BY 1;
-- Each empty set gives a row, even of no rows.
SELECT a, count(*), sum(b), array_agg(b ORDER BY b) FROM nothing GROUP BY GROUPING SETS (a, (), ());
SELECT a, count(*) FROM nothing GROUP BY GROUPING SETS (a, b);
SELECT 1 FROM sale GROUP BY GROUPING SETS ((), ());
SELECT grouping(a) FROM nothing GROUP BY a;
SELECT grouping(b) FROM nothing GROUP BY ROLLUP (a);
SELECT grouping(a) FROM nothing;
SELECT a FROM nothing WHERE grouping(a) = 0 GROUP BY a;
SELECT sum(grouping(a)) FROM nothing GROUP BY a;
SELECT b FROM nothing GROUP BY ROLLUP (a);
SELECT 1 FROM nothing GROUP BY CUBE (a, a, a, a, a, a, a, a, a, a, a, a, a);
SELECT 1 FROM nothing GROUP BY CUBE (a, a, a, a, a, a, a, a), CUBE (b, b, b, b, b, b, b, b);
CREATE TABLE keyed (id int PRIMARY KEY, name text);
INSERT INTO keyed VALUES (1, 'one'), (2, 'two');
SELECT id, name FROM keyed GROUP BY ROLLUP (id);
SELECT id, name, count(*) FROM keyed GROUP BY id, ROLLUP (id + 1) ORDER BY 1;
SELECT cube, rollup FROM (SELECT 1 AS cube, 2 AS rollup) s GROUP BY cube, rollup;
