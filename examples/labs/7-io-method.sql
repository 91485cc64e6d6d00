-- The same spill, through io_uring and through pread and pwrite. Which is quicker, and by how much?
\ir table.sql

SET work_mem = '8MB';
SET io_method = io_uring;
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY ms;
SET io_method = sync;
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY ms;
