-- A row is about 40 bytes. How much more memory does the sort take from a free list?
\ir table.sql

EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
SET sort_allocator = freelist;
EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
