-- Eight threads may be used. How many does a scan get: of 2,000 rows, of 2 million, and of those in 4 MB?
\ir table.sql

SET threads = 8;
CREATE TABLE one_day AS SELECT * FROM requests WHERE day = 0;
CREATE TABLE ten_times AS SELECT requests.* FROM requests, generate_series(1, 10);
SET memory_limit = '1GB';
EXPLAIN ANALYZE SELECT day, max(path) FROM one_day GROUP BY day;
EXPLAIN ANALYZE SELECT day, max(path) FROM ten_times GROUP BY day;
SET work_mem = '4MB';
EXPLAIN ANALYZE SELECT day, max(path) FROM ten_times GROUP BY day;
