-- An index gives the rows by day, 2,000 to a day. How much memory does sorting each day save?
\ir table.sql

CREATE INDEX ON requests (day);
SET work_mem = '1MB';
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY day, ms;
SET enable_incremental_sort = off;
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY day, ms;
