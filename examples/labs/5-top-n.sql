-- Three top-N sorts in 1 MB. Which holds most? Which of the first two takes longer?
\ir table.sql

SET work_mem = '1MB';
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY id LIMIT 10;
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY id DESC LIMIT 10;
EXPLAIN ANALYZE SELECT * FROM requests ORDER BY ms LIMIT 50000;
