-- A web log that is less tidy than the shop: NULLs, skew, long text, and values that do not compress.
CREATE TABLE hits (
    id bigint, visitor bigint, site int, seen timestamp, status smallint, seconds double precision, weight double precision,
    paid numeric(12, 4), country text, agent text, page text, body text);
INSERT INTO hits
SELECT i, CASE WHEN a % 4 > 0 THEN b % 400000 * 22801763489 END, 20000 / (1 + a % 20000),
       timestamp '2025-01-01' + (i * 1500 + c % 600000) * interval '1 millisecond',
       CASE WHEN b % 50 = 0 THEN 500 WHEN b % 9 = 0 THEN 404 ELSE 200 END, c % 30000 / 1000.0::float8, sqrt(b::float8),
       CASE WHEN c % 20 = 0 THEN a % 10000000 * 0.0001 END,
       CASE WHEN c % 7 > 0 THEN 'country ' || (150 / (1 + b % 150))::text END,
       'Mozilla/5.0 (Platform ' || (a % 11)::text || '; rv:' || (90 + b % 37)::text || ') Engine/20100101 Browser/' || (c % 5)::text,
       '/section-' || (a % 31)::text || '/articles/' || md5((300000 / (1 + c % 300000) + b % 3 * (a % 50000))::text),
       CASE WHEN a % 10 = 0 THEN repeat(md5(i::text) || ' was asked for by ' || b::text || '. ', 1 + (c % 30)::int) END
FROM (SELECT i, a, b, (b * b + a) % 2147483587 AS c
      FROM (SELECT i, a, (a * a + i) % 2147483629 AS b
            FROM (SELECT i, (i + 1) * 1103515245 % 2147483647 AS a FROM generate_series(0::bigint, :rows - 1) AS g(i)) AS s0
           ) AS s1) AS s2;

CREATE TABLE visitors (id bigint, plan text, age int);
INSERT INTO visitors
SELECT i * 22801763489, CASE WHEN i % 3 > 0 THEN 'plan ' || (i % 6)::text END, CASE WHEN i % 5 > 0 THEN 18 + i % 60 END
FROM generate_series(0::bigint, 299999) AS g(i);
