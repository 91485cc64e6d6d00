SELECT min(r), max(r), count(DISTINCT r), pg_typeof(min(r)) FROM (SELECT random(-1, 3) AS r FROM generate_series(1, 1000)) s;
SELECT random(5000000000, 5000000000), random(NULL::int, 2) IS NULL;
SELECT random(2, 1);
