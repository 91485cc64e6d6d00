-- 100 requests are each compared with their day's mean. How often is the table read, with and without random()?
\ir table.sql

EXPLAIN ANALYZE SELECT id FROM requests r
WHERE id % 2000 = 0 AND ms > (SELECT avg(ms) FROM requests WHERE day = r.day);
EXPLAIN ANALYZE SELECT id FROM requests r
WHERE id % 2000 = 0 AND ms > (SELECT avg(ms + 0 * random()) FROM requests WHERE day = r.day);
