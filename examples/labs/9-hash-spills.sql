-- 200,000 rows are grouped in 1 MB: by day, by path, and by id. Which spill, and which writes most?
\ir table.sql

SET work_mem = '1MB';
EXPLAIN ANALYZE SELECT day, count(*) FROM requests GROUP BY day;
EXPLAIN ANALYZE SELECT path, count(*) FROM requests GROUP BY path;
EXPLAIN ANALYZE SELECT id, count(*) FROM requests GROUP BY id;
