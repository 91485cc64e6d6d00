-- The table that every lab uses: 200,000 rows of about 45 bytes, in order of day.
CREATE TABLE requests AS
SELECT i AS id, i / 2000 AS day, i::bigint * 48271 % 1000003 AS ms, '/catalog/item/' || i % 99991 AS path
FROM generate_series(0, 199999) AS g(i);
ANALYZE;
SET threads = 1;
\pset tuples_only on
\pset format unaligned
