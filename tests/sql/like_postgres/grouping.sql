CREATE TABLE sale (id int PRIMARY KEY, shop text, units int, price numeric(6, 2), weight real, took interval);
INSERT INTO sale VALUES (1, 'x', 3, 1.50, 0.5, '1 hour'), (2, 'x', 0, 2.25, 1.5, '2 days'), (3, 'y', 3, NULL, NULL, NULL), (4, NULL, 7, 9.99, 2, '5 min'), (5, 'x', 3, 1.50, 4, '1 min');
SELECT count(*), count(price), sum(units), avg(units), sum(price), avg(price), sum(weight), avg(weight), sum(took), avg(took), min(shop), max(took), sum(units::bigint) FROM sale;
SELECT pg_typeof(sum(units)), pg_typeof(sum(units::bigint)), pg_typeof(avg(units)), pg_typeof(sum(weight)), pg_typeof(avg(weight)), pg_typeof(stddev(units)), pg_typeof(min(price)) FROM sale;
SELECT count(*), sum(units), array_agg(units), bool_and(true), percentile_cont(0.5) WITHIN GROUP (ORDER BY units) FROM sale WHERE false;
SELECT variance(units), var_pop(price), stddev(units), stddev_pop(weight), every(units > 0), bool_or(price > 5), min(ARRAY[units, id]) FROM sale;
SELECT shop, count(DISTINCT units), string_agg(DISTINCT units::text, '/' ORDER BY units::text DESC), array_agg(id ORDER BY price DESC, id), mode() WITHIN GROUP (ORDER BY units) FROM sale GROUP BY 1 ORDER BY 1;
SELECT sum(12 / units) FILTER (WHERE units <> 0), count(*) FILTER (WHERE price > 2), array_agg(id ORDER BY 12 / units, id) FILTER (WHERE units > 0) FROM sale;
SELECT percentile_cont('{0.25,1}'::float8[]) WITHIN GROUP (ORDER BY price), percentile_disc(0.5) WITHIN GROUP (ORDER BY shop DESC), percentile_cont(0.5) WITHIN GROUP (ORDER BY took) FROM sale;
SELECT units, percentile_disc(units / 10.0) WITHIN GROUP (ORDER BY id) FROM sale GROUP BY units ORDER BY units;
SELECT count(DISTINCT (shop, units)), count(DISTINCT (price, weight)) FILTER (WHERE id > 1), count(DISTINCT ROW(shop)) FROM sale;
SELECT id FROM sale ORDER BY (shop, units, id) DESC;
-- What may be read after grouping.
SELECT units % 2 AS parity, (units % 2) * 10, count(*) FROM sale GROUP BY parity HAVING sum(id) > 2 ORDER BY max(id);
SELECT CASE length(shop || 'a' || 'b') WHEN 3 THEN 'one' END, count(*) FROM sale GROUP BY CASE length(shop || 'a' || 'b') WHEN 3 THEN 'one' END ORDER BY 1;
SELECT id + 1 AS units, count(*) FROM sale GROUP BY units;
SELECT s.*, count(*) FROM sale s JOIN sale t USING (units) GROUP BY s.id ORDER BY s.id LIMIT 2;
SELECT 'all' FROM sale HAVING count(*) = 5;
SELECT 'constant', count(*) FROM sale WHERE false GROUP BY 1;
SELECT shop, units FROM sale GROUP BY shop;
SELECT id FROM sale WHERE count(*) > 1;
SELECT sum(count(*)) FROM sale;
SELECT count(*) FROM sale GROUP BY 1;
SELECT shop FROM sale GROUP BY 2;
SELECT string_agg(DISTINCT shop, ',' ORDER BY id) FROM sale;
SELECT sum(shop) FROM sale;
SELECT abs(DISTINCT units) FROM sale;
SELECT percentile_cont(2) WITHIN GROUP (ORDER BY id) FROM sale;
-- ORDER BY, DISTINCT and LIMIT.
SELECT -id AS id FROM sale ORDER BY id LIMIT 2;
SELECT -id AS id FROM sale ORDER BY sale.id LIMIT 1 + 1 OFFSET '1';
SELECT id, id, units FROM sale ORDER BY id + 0 DESC LIMIT NULL OFFSET 3;
SELECT units FROM sale ORDER BY units OFFSET 1 FETCH FIRST ROW WITH TIES;
SELECT id FROM sale ORDER BY id LIMIT (SELECT min(units) + 1 FROM sale);
SELECT DISTINCT shop, units + 1, units + 1 FROM sale ORDER BY units + 1, shop;
SELECT DISTINCT ON (shop) shop, id FROM sale ORDER BY shop NULLS FIRST, price DESC, id;
SELECT id AS x, units AS x FROM sale ORDER BY x;
SELECT DISTINCT shop FROM sale ORDER BY id;
SELECT DISTINCT ON (shop) id FROM sale ORDER BY id;
SELECT id FROM sale ORDER BY 'id';
SELECT id FROM sale LIMIT -1;
SELECT id FROM sale LIMIT id;
-- More groups than a small work_mem holds.
CREATE TABLE big AS SELECT i, left(md5(i::text), 3) AS k FROM generate_series(1, 9000) i;
SELECT count(*), sum(n * total), max(k) FROM (SELECT k, count(*) AS n, sum(i) AS total FROM big GROUP BY k) s;
SELECT md5(string_agg(list, ';' ORDER BY k)) FROM (SELECT k, string_agg(i::text, ',' ORDER BY i DESC) AS list FROM big GROUP BY k) s;
SELECT count(DISTINCT k), percentile_disc(0.99) WITHIN GROUP (ORDER BY k), mode() WITHIN GROUP (ORDER BY k) FROM big;
SELECT k, any_value(x ORDER BY y), any_value(x ORDER BY y DESC), any_value(DISTINCT y ORDER BY y DESC)
FROM (SELECT * FROM (VALUES (1, NULL, 0), (1, 'b', 1), (1, 'a', 2), (1, 'c', 3), (2, NULL, 1)) AS v(k, x, y) ORDER BY k, y) AS s
GROUP BY k ORDER BY k;
