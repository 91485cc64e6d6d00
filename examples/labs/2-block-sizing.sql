-- The sort holds 20,000 rows. How many blocks does each rule take, and which peaks highest?
\ir table.sql

EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
SET block_sizing = doubling;
EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
SET block_sizing = fixed;
EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
