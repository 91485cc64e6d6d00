-- The sort just fits in work_mem. Does it spill if the planner expects 1,000 times too few rows, or
-- too many?
\ir table.sql

SET work_mem = '1500kB';
EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
SET row_estimate_scale = 0.001;
EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
SET row_estimate_scale = 1000;
EXPLAIN ANALYZE SELECT * FROM requests WHERE day < 10 ORDER BY ms;
