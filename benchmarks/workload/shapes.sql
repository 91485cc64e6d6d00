-- More shapes over the workload's tables, so that no gain is special to its queries.
-- name: sorted
SELECT sum(id), max(ts), max(tag) FROM (SELECT id, ts, tag FROM events ORDER BY ts OFFSET 1) AS q;
-- name: reversed
SELECT sum(id), max(ts), max(tag) FROM (SELECT id, ts, tag FROM events ORDER BY ts DESC OFFSET 1) AS q;
-- name: few_valued
SELECT sum(kind), max(token) FROM (SELECT kind, token FROM events ORDER BY kind OFFSET 1) AS q;
-- name: nullable
SELECT sum(id), count(k) FROM (SELECT id, CASE WHEN kind > 3 THEN amount END AS k FROM events ORDER BY k NULLS FIRST, id OFFSET 1) AS q;
-- name: computed
SELECT sum(id), max(k) FROM (SELECT id, token % 1000003 + user_id AS k FROM events ORDER BY k, id OFFSET 1) AS q;
-- name: text_early
SELECT sum(id), min(tag) FROM (SELECT id, tag FROM events ORDER BY tag, id OFFSET 1) AS q;
-- name: text_late
SELECT sum(id), min(k) FROM (SELECT id, url || tag AS k FROM events ORDER BY k DESC, id OFFSET 1) AS q;
-- name: deep_offset
SELECT sum(id), max(tag) FROM (SELECT id, tag FROM events ORDER BY token LIMIT 100 OFFSET 2500000) AS q;
-- name: small_groups
SELECT count(*), min(p), max(p) FROM (SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY amount) AS p FROM events GROUP BY token % 1000003) AS q;
-- name: ranking
SELECT sum(id), sum(r) FROM (SELECT id, rank() OVER (PARTITION BY user_id ORDER BY amount) AS r FROM events) AS q;
-- name: top_per_group
SELECT sum(id) FROM (SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY kind ORDER BY token) AS r FROM events) AS w WHERE r <= 3) AS q;
