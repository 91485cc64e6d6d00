CREATE TABLE m (id int, g text, x int, f float8, d date, big bigint);
INSERT INTO m VALUES (1, 'a', 1, 0.5, '2024-01-01', 9223372036854775807), (2, 'a', 2, 'Infinity', '2024-01-02', 9223372036854775806), (3, 'a', 2, 'NaN', '2024-01-05', 0),
    (4, 'a', NULL, '-Infinity', NULL, -9223372036854775808), (5, 'b', 5, 1, '2024-02-01', NULL), (6, 'b', 2147483647, NULL, 'infinity', 1);
SELECT id, row_number() OVER (ORDER BY id DESC), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, ntile(4) OVER (ORDER BY id) FROM m WINDOW w AS (PARTITION BY g ORDER BY x) ORDER BY id;
SELECT id, lag(x) OVER w, lead(x, 2, -1) OVER w, lag(x, -1, 0.5) OVER w, first_value(g) OVER w, last_value(id) OVER w, nth_value(id, 2) OVER w, lag(ARRAY[id]) OVER w FROM m WINDOW w AS (ORDER BY id) ORDER BY id;
SELECT id, sum(x) OVER (), sum(x) OVER (p ORDER BY x), array_agg(id) OVER (o ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) FILTER (WHERE x = 2) OVER o FROM m WINDOW p AS (PARTITION BY g), o AS (p ORDER BY id) ORDER BY id;
-- RANGE offsets at the ends of their types.
SELECT id, count(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 3 FOLLOWING), count(*) OVER (ORDER BY x DESC RANGE BETWEEN 1 FOLLOWING AND 4 FOLLOWING) FROM m ORDER BY id;
SELECT id, count(*) OVER (ORDER BY big RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(*) OVER (ORDER BY big RANGE BETWEEN 1 FOLLOWING AND 5 FOLLOWING), count(*) OVER (ORDER BY big RANGE BETWEEN 5 PRECEDING AND 1 PRECEDING) FROM m ORDER BY id;
SELECT id, count(*) OVER (ORDER BY f RANGE BETWEEN 0.5 PRECEDING AND 0.5 FOLLOWING), count(*) OVER (ORDER BY f RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' FOLLOWING) FROM m ORDER BY id;
SELECT id, count(*) OVER (ORDER BY d RANGE interval '3 days' PRECEDING), min(d) OVER (ORDER BY d RANGE BETWEEN '1 month' PRECEDING AND CURRENT ROW) FROM m ORDER BY id;
-- Windows run after grouping and before DISTINCT.
SELECT g, sum(id), rank() OVER (ORDER BY sum(id) DESC), sum(sum(id)) OVER () FROM m GROUP BY g ORDER BY g;
SELECT DISTINCT count(*) OVER (PARTITION BY g) FROM m ORDER BY count(*) OVER (PARTITION BY g);
SELECT id FROM (SELECT id, rank() OVER (PARTITION BY g ORDER BY x DESC NULLS LAST) AS place FROM m) s WHERE place = 1 ORDER BY id;
SELECT id FROM m WHERE rank() OVER () = 1;
SELECT rank() FROM m;
SELECT abs(x) OVER () FROM m;
SELECT sum(rank() OVER ()) OVER () FROM m;
SELECT sum(rank() OVER ()) FROM m;
SELECT rank() OVER nosuch FROM m;
SELECT rank() OVER (w ORDER BY id) FROM m WINDOW w AS (ORDER BY x);
SELECT sum(x) OVER (ORDER BY g RANGE 1 PRECEDING) FROM m;
SELECT sum(x) OVER (ORDER BY id, x RANGE 1 PRECEDING) FROM m;
SELECT sum(x) OVER (ORDER BY id ROWS -1 PRECEDING) FROM m;
SELECT sum(x) OVER (ORDER BY id ROWS x PRECEDING) FROM m;
SELECT rank() OVER (ORDER BY x) FROM m GROUP BY g;
-- One partition that outgrows a small work_mem.
SELECT md5(string_agg(concat_ws(':', a, b, c), ',' ORDER BY i)) FROM (
    SELECT i, sum(i) OVER (w ROWS BETWEEN 700 PRECEDING AND 900 FOLLOWING) AS a, lead(md5(i::text), 3000) OVER w AS b, ntile(7) OVER w AS c
    FROM generate_series(1, 6000) i WINDOW w AS (ORDER BY md5(i::text))) s;
SELECT sum(x) OVER (ORDER BY x RANGE 'nan'::float8 PRECEDING) FROM (VALUES (1::float8), (2)) AS v(x);
SELECT sum(x) OVER (ORDER BY x RANGE 'nan'::numeric PRECEDING) FROM (VALUES (1.0), (2)) AS v(x);
SELECT i, any_value(nullif(9 - i, 7)) OVER (ORDER BY i ROWS 2 PRECEDING) FROM generate_series(1, 7) AS g(i) ORDER BY i;
-- Groups above a sort that applies its own OFFSET.
CREATE TABLE paged AS SELECT i % 7 AS k, nullif(i * 37 % 101, 5) AS v FROM generate_series(1, 100) i;
SELECT k, count(*), min(v), max(n) FROM (SELECT k, v, row_number() OVER (PARTITION BY k ORDER BY v) AS n FROM (SELECT * FROM paged ORDER BY k, v OFFSET 17) a) b GROUP BY k ORDER BY k;
SELECT array_agg(v) FROM (SELECT v FROM paged ORDER BY v OFFSET 95) q;
SELECT array_agg(v) FROM (SELECT v FROM paged ORDER BY v DESC OFFSET 1) q WHERE v > 95 OR v IS NULL;
SELECT count(*) FROM (SELECT * FROM paged ORDER BY v OFFSET 100) q;

-- ntile reads its count from the first row where it is not NULL, and keeps it for the partition.
SELECT i, ntile(n) OVER (ORDER BY i) FROM (VALUES (1, NULL), (2, 2), (3, 2), (4, 2), (5, 2), (6, 2)) AS v(i, n) ORDER BY i;
