-- Sums of numerics that outgrow a word, change their scale, or are not finite.
CREATE TABLE amounts (g int, i int, x numeric);
INSERT INTO amounts
SELECT g, i, x FROM (VALUES
    (1, ARRAY[9223372036854775807, 1, 9223372036854775807, -5]::numeric[]),
    (2, ARRAY[-9223372036854775808, -1, 9223372036854775807, 3]),
    (3, ARRAY[0.000, 1, 2.5, NULL]),
    (4, ARRAY[1.50, -1.50, 7, -7]),
    (5, ARRAY[1, 1e30, -1e30, 0.25]),
    (6, ARRAY[1, 'NaN', 2, 3]::numeric[]),
    (7, ARRAY[-2.5, 'Infinity', 2, '-Infinity']::numeric[]),
    (8, ARRAY[NULL, NULL, NULL, NULL]::numeric[]),
    (9, ARRAY[-1, -0.1, -0.01, -100]),
    (10, ARRAY[NULL, 0, NULL, 0.00])) AS v(g, xs), unnest(xs) WITH ORDINALITY AS u(x, i);
SELECT g, sum(x), round(avg(x), 6) FROM amounts GROUP BY g ORDER BY g;
SELECT g, sum(x), round(avg(x), 6) FROM amounts, generate_series(1, 300) GROUP BY g ORDER BY g;
SELECT sum(x) FROM amounts, generate_series(1, 2000) WHERE g = 1;
SELECT sum(x::numeric(19, 0)) FROM amounts, generate_series(1, 2000) WHERE g IN (2, 8);
SELECT g, i, sum(x) OVER (PARTITION BY g ORDER BY i), sum(x) OVER (PARTITION BY g ORDER BY i ROWS 1 PRECEDING)
FROM amounts ORDER BY g, i;
SELECT sum(s), count(s) FROM (
    SELECT sum(x) OVER (ORDER BY n, g, i ROWS 50 PRECEDING) AS s FROM amounts, generate_series(1, 9) AS n
    WHERE g NOT IN (5, 6, 7)) AS q;
