-- uuid.
SELECT v::uuid FROM unnest(ARRAY['A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', 'a0eebc999c0b4ef8bb6d6bb9bd380a11', 'a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11']) v;
SELECT v, pg_input_is_valid(v, 'uuid') FROM unnest(ARRAY['', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a111', 'a0-eebc999c0b4ef8bb6d6bb9bd380a11', '{a0eebc999c0b4ef8bb6d6bb9bd380a11', ' a0eebc999c0b4ef8bb6d6bb9bd380a11', 'g0eebc999c0b4ef8bb6d6bb9bd380a11', 'a0eebc999c0b4ef8bb6d6bb9bd380a11-']) v;
SELECT uuid_extract_version(gen_random_uuid()), uuid_extract_version(uuidv4()), uuid_extract_version(uuidv7()), uuid_extract_timestamp('019535d9-3df7-79fb-b466-fa907fa17f9e'), uuid_extract_timestamp('c232ab00-9414-11ec-b3c8-9f6bdeced846'), uuid_extract_timestamp(uuidv4()), uuid_extract_timestamp(uuidv7('-1 year')) < now() - interval '11 months';
SELECT count(DISTINCT a), count(DISTINCT b), bool_and(b > before) FROM (SELECT a, b, lag(b) OVER (ORDER BY b) AS before FROM (SELECT gen_random_uuid() AS a, uuidv7() AS b FROM generate_series(1, 3000)) g) w;
-- time.
SELECT v, v::time, v::time(1) FROM unnest(ARRAY['4:05', '04:05:06.789', '040506', '4:05 PM', '12:00 am', '24:00', '23:59:60', '23:59:59.9999999', '04:05:06-08', '2003-04-12 04:05:06', 'allballs', 'T04:05']) v;
SELECT v, pg_input_is_valid(v, 'time') FROM unnest(ARRAY['', '24:00:01', '25:00', '1:60', '13:00 PM', '2024-01-01', 'noon', '4']) v;
SELECT time '23:00' + interval '2 hours', time '1:00' - interval '1 day 2 hours', time '1:00' - time '3:30', date '2024-01-02' + time '3:04', time '3:04' + date '2024-01-02', interval '1 hour' + time '1:00', time '1:02'::interval, interval '26 hours'::time, interval '-1 hour'::time, timestamp '2024-01-02 03:04:05.6'::time, make_time(1, 2, 3.5), time '1:00' * 2;
SELECT extract(hour FROM t), extract(second FROM t), extract(milliseconds FROM t), extract(epoch FROM t), date_part('minute', t), date_trunc('hour', t), pg_typeof(t), t < '14:00', greatest(t, '2:00') FROM (SELECT '13:04:05.678'::time without time zone AS t) q;
SELECT extract(day FROM time '1:00');
SELECT make_time(25, 0, 0);
SELECT time '1:00' + time '1:00';
-- char(n).
CREATE TABLE c (k char(4), one char, v varchar(6), t text);
INSERT INTO c VALUES ('a', 'x', 'a ', 'a '), ('a  ', ' ', 'a', 'a'), ('añb      ', NULL, 'añb', ''), ('', 'y', '', ' ');
INSERT INTO c (k) VALUES ('abcde');
SELECT k, one, length(k), octet_length(k), k || '.', k = 'a ', k = v, k = t, k LIKE 'a', k LIKE 'a%  ', k::text || '.', upper(k), concat(k, '.'), k::char(2), k::varchar || '.', ARRAY[k], coalesce(k, NULL), pg_typeof(k), k ~ ' $', format('%s.', k), k IN ('a', 'b '), to_json(k) FROM c ORDER BY c.k, c.one;
SELECT k IN (SELECT v FROM c), k IS DISTINCT FROM v, k IN (v, v), nullif(k, v), (k, 1) = (v, 1), CASE k WHEN v THEN 1 END, k BETWEEN v AND v FROM c ORDER BY k, one;
SELECT count(*) FROM c a JOIN c b ON a.k = b.v;
SELECT k, count(*), min(k), max(one) FROM c GROUP BY k ORDER BY k;
SELECT 'abc'::char, 'abc'::character(2), 12::char(3), 'a '::bpchar = 'a', char(3) 'x', '1 '::char(3)::int, true::char(5), 'a'::national character(2);
COPY c TO STDOUT (FORMAT csv);
-- Each sorts, groups, joins and has an index.
CREATE TABLE keys (u uuid PRIMARY KEY, t time, c char(3), j jsonb, us uuid[]);
INSERT INTO keys SELECT md5(i::text)::uuid, time '0:00' + i % 97 * interval '13 min', (i % 211)::text, jsonb_build_object('k', i % 50), ARRAY[md5('a')::uuid] FROM generate_series(1, 3000) i;
CREATE INDEX ON keys (t, c);
CREATE INDEX ON keys (j);
SELECT * FROM keys ORDER BY u LIMIT 3;
SELECT * FROM keys ORDER BY t DESC, c, j, u OFFSET 2997;
SELECT count(DISTINCT u), count(DISTINCT t), count(DISTINCT c), count(DISTINCT j), min(t), max(c), percentile_disc(0.5) WITHIN GROUP (ORDER BY u), mode() WITHIN GROUP (ORDER BY j), sum(t), avg(t) FROM keys;
SELECT count(*) FROM keys a JOIN keys b USING (t, j) JOIN keys d ON d.u = b.u AND d.c = a.c;
SELECT c FROM keys WHERE u = 'c4ca4238a0b923820dcc509a6f75849b' OR (t = '0:13' AND c = '98 ') ORDER BY 1;
SELECT count(*) FROM keys WHERE j = '{"k": 7.0}' AND u > '80000000000000000000000000000000';
SELECT DISTINCT t, count(*) OVER (ORDER BY t RANGE '30 min' PRECEDING) FROM keys ORDER BY 1 LIMIT 4;
-- OVERLAPS and pg_input_is_valid.
SELECT a, b, (a, b) OVERLAPS (date '2024-01-02', date '2024-01-04'), (a, interval '1 day') OVERLAPS (b, b) FROM unnest('{2024-01-01, 2024-01-02, 2024-01-04, NULL}'::date[]) a, unnest('{2024-01-02, 2024-01-03, NULL}'::date[]) b ORDER BY 1, 2;
SELECT (time '1:00', time '2:00') OVERLAPS (time '1:30', interval '1 hour');
SELECT pg_input_is_valid('99999', 'smallint'), pg_input_is_valid('abc', 'varchar(2)'), pg_input_is_valid('12.345', 'numeric(3, 2)'), pg_input_is_valid('{1,x}', 'int[]'), pg_input_is_valid('2024-02-30', 'date'), pg_input_is_valid(NULL, 'int'), pg_input_is_valid('yes', 'boolean');
SELECT pg_input_is_valid('1', 'no_such_type');
-- Strings and arrays.
SELECT array_remove(ARRAY[1, NULL, 1, 2], 1), array_remove(ARRAY[1, NULL], NULL), array_replace(ARRAY['a', NULL], NULL, 'b'), array_positions(ARRAY[1, 2, 1], 1), array_position(ARRAY[1, 2, 1], 1, 2), array_reverse(ARRAY[1, 2]), array_sort(ARRAY[2, NULL, 1]), array_sort(ARRAY['b', NULL, 'c'], true), array_sort(ARRAY[2, NULL, 1], true, false), trim_array(ARRAY[1, 2, 3], 1), array_fill(7, ARRAY[2]), array_dims(ARRAY[1, 2]), array_ndims(ARRAY[1]), array_lower(ARRAY[1], 1), width_bucket(5, ARRAY[1, 4, 9]), cardinality(array_shuffle(ARRAY[1, 2])), cardinality(array_sample(ARRAY[1, 2, 3], 2));
SELECT trim_array(ARRAY[1], 2);
SELECT string_to_table('a,b,,c', ',', ''), generate_subscripts(ARRAY[5, 6], 1);
SELECT quote_ident('a B'), quote_literal('a''\'), quote_nullable(NULL), to_bin(5), to_oct(9), bit_length('é'), lcm(4, 6), factorial(5), min_scale(1.50), trim_scale(1.50), num_nulls(1, NULL), erf(0), current_schema, current_schema(), encode(convert_to('é', 'UTF8'), 'hex'), convert_from('\x61', 'UTF8'), 'abc' ^@ 'a';
SELECT n, sha256(repeat('a', n)::bytea) FROM unnest(ARRAY[0, 3, 55, 56, 64, 200]) n;
