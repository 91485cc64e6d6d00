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

-- An infinite RANGE offset from an infinite key of the opposite sign reaches every row but NaN.
CREATE TABLE readings (level float8);
INSERT INTO readings VALUES ('-Infinity'), (2.5), (40), ('Infinity');
SELECT level, count(*) OVER (ORDER BY level RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING) FROM readings ORDER BY 1;
SELECT level, count(*) OVER (ORDER BY level::numeric RANGE BETWEEN 'Infinity' FOLLOWING AND 'Infinity' FOLLOWING) FROM readings ORDER BY 1;
