-- Queries over the shop in which one key has half the rows.
-- name: skew_group
SELECT count(*), max(n), sum(s) FROM (SELECT count(*) AS n, sum(price) AS s FROM items GROUP BY CASE WHEN line < 2 THEN -1 ELSE order_id END) AS q;
-- name: skew_median
SELECT count(*), sum(m) FROM (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY product_id) AS m FROM items GROUP BY CASE WHEN line < 2 THEN -1 ELSE order_id % 1000 END) AS q;
-- name: skew_probe
SELECT count(*), sum(o.total) FROM items i JOIN orders o ON o.id = CASE WHEN i.line < 2 THEN 7 ELSE i.order_id END;
-- name: skew_build
SELECT count(*) FROM orders o WHERE EXISTS (SELECT 1 FROM items i WHERE CASE WHEN i.line < 2 THEN 7 ELSE i.order_id END = o.id AND i.price > o.total);
-- name: skew_window
SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY CASE WHEN line < 2 THEN -1 ELSE product_id END ORDER BY price) AS r FROM items) AS q;
