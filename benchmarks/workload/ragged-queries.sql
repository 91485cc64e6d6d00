-- Queries over ragged.sql.
-- name: scan_sparse
SELECT count(paid), sum(paid), count(visitor) FROM hits WHERE status <> 500;
-- name: scan_floats
SELECT count(*), max(weight) FROM hits WHERE seconds > 12.5 AND weight < 30000;
-- name: scan_hour
SELECT count(*), max(page) FROM hits WHERE seen >= timestamp '2025-01-10 12:00' AND seen < timestamp '2025-01-10 13:00';
-- name: scan_long_text
SELECT count(*), sum(length(body)) FROM hits WHERE body LIKE '%abc%';
-- name: scan_one_page
SELECT count(*) FROM hits WHERE page = '/section-3/articles/c4ca4238a0b923820dcc509a6f75849b' OR country IS NULL;
-- name: group_skewed
SELECT site, country, count(*), max(seconds) FROM hits GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 10;
-- name: group_agents
SELECT agent, count(*), count(paid) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
-- name: group_pages
SELECT page, count(*) FROM hits GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10;
-- name: group_visitors
SELECT status, count(DISTINCT visitor) FROM hits GROUP BY 1 ORDER BY 1;
-- name: join_nulls
SELECT v.plan, count(*), sum(h.paid), max(v.age) FROM hits h LEFT JOIN visitors v ON v.id = h.visitor GROUP BY 1 ORDER BY 1;
-- name: join_absent
SELECT count(*) FROM visitors v WHERE NOT EXISTS (SELECT 1 FROM hits h WHERE h.visitor = v.id AND h.status = 500);
