-- The shell's formats and commands are psql's.
CREATE TABLE t (n numeric, "long name" text, b bool);
INSERT INTO t VALUES (1.5, 'plain', true), (NULL, E'two\nlines', NULL), (-1000, E'日本語 e\u0301\ttab', false), (0, E'\x1b[31m\r,"q"', NULL);
\t off
\pset format aligned
TABLE t;
SELECT "long name" AS "two
lines", n, "long name" FROM t WHERE n IS NULL;
SELECT n FROM t WHERE false;
\pset null (null)
\x
TABLE t;
SELECT 1 AS a;
SELECT n FROM t WHERE false;
\t on
SELECT n, b FROM t LIMIT 2;
\x off
SELECT n, b FROM t LIMIT 2;
\t off
\a
\pset fieldsep '\t'
SELECT n, b FROM t;
\x
SELECT n, b FROM t LIMIT 2;
\x
\pset format csv
TABLE t;
\pset csv_fieldsep ;
\pset null ''
SELECT 'a;b', 'a,b', NULL, '';
\t on
\set who 'O''Neil'
\set n 2
SELECT :n + 1, :'who', 3 AS :"who", ':n', 4::text, (ARRAY[1, 2, 3])[1: 2]; SELECT 'second on the line'; -- a comment; with a semicolon
/* a /* nested */ comment; */ SELECT $$;$$, ';', E'\';', 1 AS ";"
;
\echo :n 'two  spaces' :nosuch \\ SELECT 5 \g
\echo -n one line
\echo -n
\echo , and -n is text here
\unset n
\echo :n
SELECT 'no semicolon at the end'
