-- The guide's table: 1,000 requests on each of 30 days.
CREATE TABLE IF NOT EXISTS requests AS
SELECT i / 1000 AS day, '/api/' || i % 7 AS endpoint, i * 7919 % 1009 AS ms
FROM generate_series(0, 29999) AS g(i);
ANALYZE;
RESET ALL;
\pset tuples_only on
\pset format unaligned
