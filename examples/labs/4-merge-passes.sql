-- 8 MB of rows are sorted in 4 MB, 512 kB and 64 kB. How many runs are there, and how much is written?
\ir table.sql

SET work_mem = '4MB';
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY ms;
SET work_mem = '512kB';
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY ms;
SET work_mem = '64kB';
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY ms;
