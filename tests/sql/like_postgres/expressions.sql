-- Literals and their types.
SELECT pg_typeof(1), pg_typeof(2147483648), pg_typeof(-2147483648), pg_typeof(9223372036854775808), pg_typeof(1.0), pg_typeof(1e3);
SELECT 0x1F, 0b101, 0o17, 1_000, 1e3, .5, 5., 1.50e-2, -9223372036854775808;
SELECT 'it''s', E'a\tb\x41\u00e9', $$a'b$$, $q$ $$ $q$, 'one'
  'two';
SELECT pg_typeof(1 + 1.0), pg_typeof(1::real + 1), pg_typeof(1::real + 1::real), pg_typeof(1::smallint + 1::smallint), pg_typeof(1::smallint * 2::bigint);
SELECT '1' + 2, '1.5' * 2.0, 2 ^ 10, 7 / 2, -7 / 2, -7 % 3, 7.0 / 2, 2 + 3 * 4, -2 ^ 2, @ -3, |/ 16.0, 6 & 3, 6 | 3, 6 # 3, ~5, 1 << 4;
SELECT 1e100::float8, -1.5e-300::float8, 1e30::float8 < 1e200, count(NULL), min('a'), least('b', 'a');
-- Overflow and bad input.
SELECT 2147483647 + 1;
SELECT 32767::smallint + 1::smallint;
SELECT -9223372036854775808 / -1;
SELECT 1 / 0;
SELECT 1.0 / 0;
SELECT 1e308::float8 * 10;
SELECT 1e-400::float8;
SELECT 'x'::int;
SELECT 1 + 'x';
SELECT 1000::numeric(3, 1);
SELECT '2023-02-29'::date;
SELECT true + 1;
SELECT 1 = 'a'::text;
SELECT 1::date;
SELECT 1 WHERE 1;
-- Casts.
SELECT 2.5::int, 3.5::int, 2.5::float8::int, (-2.5)::int, ' 12 '::int, 'yes'::bool, 5::bool, true::int, true::text, 'abcd'::varchar(2);
SELECT 1.005::numeric(4, 2), 0.1::real, 0.1::real::float8, 1e15::float8, 1e-5::float8, 123456789::real, 'NaN'::numeric, '-inf'::float8;
SELECT CAST('2024-03-01 12:30' AS date), date '2024-03-01'::timestamp, timestamp '2024-03-01 12:30:45.678'::timestamp(1), float8(1), text(12), date('2024-01-02');
SELECT 0.1::real = 0.1, 0.1::real = '0.1', 16777217 = 16777216::real, 0.1::real IN (0.1, 0.2), 0.1::real IN (0.1), 1 = 1.0, date '2024-01-01' < timestamp '2024-01-01 00:00:01';
-- Three-valued logic.
SELECT NULL AND false, NULL AND true, NULL OR true, NOT NULL, NULL = NULL, NULL IS NOT DISTINCT FROM NULL, NULL::bool IS UNKNOWN, NULL IS NOT TRUE, (1 = 2) IS FALSE;
SELECT 1 IN (1, NULL), 2 IN (1, NULL), 2 NOT IN (1, NULL), NULL IN (1, 2), 2 IN (1.5, 2.0), 'b' IN ('a', 'b'), '2' IN (1, 2), 3 IN (1, 2, 1 + 2);
SELECT 2 BETWEEN 1 AND 3, 2 BETWEEN 3 AND 1, 2 BETWEEN SYMMETRIC 3 AND 1, 2 NOT BETWEEN NULL AND 1, 'b' BETWEEN 'a' AND 'c';
-- Rows.
SELECT (1, 2) < (1, 3), (1, NULL) < (2, 0), (1, NULL) < (1, 3), (NULL, 1) = (1, 2), (1, 2) <> (1, NULL), (1, 2, 3) >= (1, 2, 3), ROW(1, 'a') IN ((1, 'a'), (2, 'b'));
SELECT (1, NULL) IS NULL, (1, NULL) IS NOT NULL, (NULL, NULL) IS NULL, (1, NULL) IS DISTINCT FROM (1, NULL), (2, 2) BETWEEN (1, 9) AND (2, 2);
SELECT (1, 2) = (1, 2, 3);
-- Conditionals evaluate only what they need.
SELECT i, CASE WHEN i = 0 THEN 0 ELSE 10 / i END, CASE i + 1 WHEN 1 THEN 'one' WHEN 2 THEN 'two' END, coalesce(nullif(i, 1), 1 / (i - 2)) FROM generate_series(0, 2) i;
SELECT coalesce(NULL, 1, 2.5), nullif(1, 1.0), pg_typeof(nullif(1, 2.0)), pg_typeof(nullif(1, 2::bigint)), greatest(1, NULL, 2.5), least('b', 'a'), num_nulls(1, NULL);
SELECT CASE WHEN true THEN 1 ELSE 'a'::text END;
-- Arrays.
SELECT ARRAY[1, 2.5, NULL], ARRAY['a b', '', 'NULL', 'x"y'], ARRAY[]::int[], '{1, 2}'::int[], ARRAY['1', '2']::int[], (ARRAY[5, 6, 7])[2], (ARRAY[5, 6, 7])[2:], (ARRAY[5])[4];
SELECT ARRAY[1] || 2, 0 || ARRAY[1], ARRAY[1] || '{2,3}', ARRAY[1, 2] < ARRAY[1, 2, 0], ARRAY[1, 2] @> ARRAY[2], cardinality(ARRAY[1, 2]), array_to_string(ARRAY[1, NULL, 3], ',', '*'), string_to_array('a,b,,c', ',');
SELECT 1 = ANY ('{1,2}'), 3 > ALL (ARRAY[1, 2]), 3 = ANY (ARRAY[1, NULL]), 1 = ALL ('{}'::int[]), 1 = ANY (NULL::int[]), 'ab' LIKE ANY (ARRAY['x%', 'a%']), 'ab' NOT LIKE ALL (ARRAY['x%', 'y%']);
SELECT ARRAY[];
-- The names of result columns.
\t off
SELECT 1, 1::int, 'a'::varchar(3), abs(1), abs(1)::text, x, -x, CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE x END, (SELECT 1 AS y), EXISTS (SELECT), ARRAY[1], coalesce(1), true, 2 AS "Two Words" FROM (VALUES (1)) v(x);
SELECT * FROM (VALUES (1, 2)) v, generate_series(1, 1), generate_series(1, 1) g, unnest(ARRAY['a']) WITH ORDINALITY u, abs(-3);
