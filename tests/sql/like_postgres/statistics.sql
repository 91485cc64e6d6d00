CREATE TABLE point (k int, x float8, y float8, bits smallint);
INSERT INTO point VALUES (1, 1, 2, 6), (1, 2, 4.5, 3), (1, 4, 7, 10), (1, NULL, 9, NULL), (1, 5, NULL, -2), (2, 3, 3, NULL), (3, 1, 5, 1), (3, 1, 6, 1), (4, 1, 5, 0), (4, 2, 5, 0), (5, NULL, NULL, 7), (6, 'Infinity', 1, 1), (6, 1, 2, 1);
SELECT k, regr_count(y, x), corr(y, x)::numeric(9, 5), covar_pop(y, x)::numeric(9, 5), covar_samp(y, x)::numeric(9, 5), regr_slope(y, x)::numeric(9, 5), regr_intercept(y, x)::numeric(9, 5), regr_r2(y, x)::numeric(9, 5) FROM point GROUP BY k ORDER BY k;
SELECT k, regr_avgx(y, x)::real, regr_avgy(y, x)::real, regr_sxx(y, x)::real, regr_syy(y, x)::real, regr_sxy(y, x)::real FROM point GROUP BY k ORDER BY k;
SELECT regr_count(y, x), corr(y, x), bit_or(bits) FROM point WHERE false;
SELECT corr(1000000000 + i, 1000000000 - 2 * i)::real, regr_slope(i * 3, i + 1e9)::real FROM generate_series(1, 5000) i;
SELECT covar_pop(v, v) FROM (VALUES (1e300::float8), (-1e300)) t(v);
SELECT var_pop(v) FROM (VALUES (1e300::float8), (-1e300)) t(v);
SELECT k, bit_and(bits), bit_or(bits), bit_xor(bits), bit_xor(DISTINCT bits), bit_or(bits::bigint * 4294967296) FROM point GROUP BY k ORDER BY k;
SELECT bit_or(x) FROM point;
-- Where a row that is not there would rank.
SELECT k, rank(2) WITHIN GROUP (ORDER BY x), dense_rank(2) WITHIN GROUP (ORDER BY x), percent_rank(2) WITHIN GROUP (ORDER BY x DESC), cume_dist(1) WITHIN GROUP (ORDER BY x NULLS FIRST) FROM point GROUP BY k ORDER BY k;
SELECT rank(1, 6) WITHIN GROUP (ORDER BY x, y DESC), dense_rank(NULL, 9) WITHIN GROUP (ORDER BY x, y), cume_dist(2.5) WITHIN GROUP (ORDER BY k) FILTER (WHERE y > 4) FROM point;
SELECT rank(1) WITHIN GROUP (ORDER BY x), dense_rank(1) WITHIN GROUP (ORDER BY x), percent_rank(1) WITHIN GROUP (ORDER BY x), cume_dist(1) WITHIN GROUP (ORDER BY x) FROM point WHERE false;
SELECT k, rank(k) WITHIN GROUP (ORDER BY x) FROM point GROUP BY k ORDER BY k;
SELECT rank(k) WITHIN GROUP (ORDER BY x) FROM point;
SELECT rank(1, 2) WITHIN GROUP (ORDER BY x) FROM point;
SELECT rank('a'::text) WITHIN GROUP (ORDER BY x) FROM point;
-- Frames by groups of peers, and with holes.
SELECT k, count(*) OVER (ORDER BY k GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP), max(k) OVER (ORDER BY k GROUPS BETWEEN 3 PRECEDING AND 2 PRECEDING), sum(k) OVER (ORDER BY k RANGE BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES), first_value(k) OVER (ORDER BY k GROUPS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE GROUP), array_agg(k) OVER (ORDER BY k GROUPS CURRENT ROW EXCLUDE CURRENT ROW) FROM point ORDER BY k;
SELECT sum(k) OVER (GROUPS 1 PRECEDING) FROM point;
SELECT sum(k) OVER (ORDER BY k GROUPS -1 PRECEDING) FROM point;
