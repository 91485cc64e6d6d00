-- Infinite RANGE offsets, in both directions and on both edges.
CREATE TABLE r (v float8);
INSERT INTO r VALUES ('-Infinity'), (1), (2), ('Infinity'), ('NaN'), (NULL);
SELECT v, count(*) OVER (ORDER BY v RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' FOLLOWING),
       count(*) OVER (ORDER BY v RANGE BETWEEN 'Infinity' FOLLOWING AND UNBOUNDED FOLLOWING),
       count(*) OVER (ORDER BY v RANGE BETWEEN UNBOUNDED PRECEDING AND 'Infinity' PRECEDING),
       count(*) OVER (ORDER BY v DESC RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING),
       count(*) OVER (ORDER BY v DESC RANGE BETWEEN 'Infinity' FOLLOWING AND 'Infinity' FOLLOWING),
       count(*) OVER (ORDER BY v::numeric DESC RANGE BETWEEN 'Infinity' PRECEDING AND 1 PRECEDING),
       count(*) OVER (ORDER BY v::numeric RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING)
FROM r ORDER BY 1;
