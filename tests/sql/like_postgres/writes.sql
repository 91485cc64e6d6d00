CREATE TABLE item (id int PRIMARY KEY, code varchar(3) UNIQUE, stock int NOT NULL DEFAULT 2 + 3, price numeric(5, 2) DEFAULT '1.005', note text DEFAULT nullif(lower('A' || 'B' || 'C'), 'x'));
INSERT INTO item (id) VALUES (1), ('2');
INSERT INTO item VALUES (3, 'c', DEFAULT, 2, 7), (4.4, 'd  ', 0, NULL, NULL);
INSERT INTO item (code, id) SELECT NULL, '5';
WITH more AS (SELECT 6 AS id) INSERT INTO item SELECT id, 'f' FROM more;
COPY item (id, code) FROM STDIN (FORMAT csv);
7,g
\.
TABLE item ORDER BY id;
-- A statement that fails changes nothing.
INSERT INTO item (id) VALUES (8), (1);
INSERT INTO item (id, code) VALUES (8, 'x'), (9, 'x');
INSERT INTO item (id, stock) VALUES (8, NULL);
INSERT INTO item DEFAULT VALUES;
INSERT INTO item (id, code) VALUES (8, 'long');
INSERT INTO item (id, price) VALUES (8, 1000);
INSERT INTO item (id) VALUES (true);
INSERT INTO item (id) VALUES (8, 9);
INSERT INTO item (id, code) VALUES (8);
INSERT INTO item (id, id) VALUES (8, 9);
INSERT INTO item (nosuch) VALUES (8);
UPDATE item SET stock = 10 / (id - 6);
UPDATE item SET code = 'z';
UPDATE item SET stock = count(*);
SELECT count(*), sum(stock), count(code) FROM item;
-- Every assignment reads the old row.
UPDATE item SET stock = id, id = stock + 100 * id WHERE id < 3;
UPDATE item i SET (price, note) = (DEFAULT, (SELECT max(code) FROM item WHERE id < i.id)) WHERE id = 4;
UPDATE item SET stock = stock + d.extra FROM (VALUES ('c', 10), ('f', 20), ('none', 1)) d(code, extra) WHERE item.code = d.code;
UPDATE item SET stock = stock + 1 FROM generate_series(1, 3) WHERE id = 7;
DELETE FROM item USING (VALUES (5), (5)) gone(id) WHERE item.id = gone.id;
DELETE FROM item WHERE stock = (SELECT min(stock) FROM item);
SELECT * FROM item WHERE id > 0 ORDER BY id;
INSERT INTO item (id) SELECT id + 1000 FROM item;
SELECT count(*) FROM item;
BEGIN;
TRUNCATE item;
SELECT count(*) FROM item;
SELECT 1 / 0;
SELECT 1;
ROLLBACK;
SELECT count(*) FROM item;
-- Definitions.
CREATE TABLE item (a int);
CREATE TABLE IF NOT EXISTS item (a int);
CREATE TABLE bad (a int, a int);
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY);
CREATE TABLE bad (a int, UNIQUE (b));
CREATE TABLE bad (a int DEFAULT 'x');
CREATE TABLE bad (a nosuch);
CREATE TABLE bad AS SELECT 1, 2;
CREATE UNIQUE INDEX ON item (stock);
CREATE TABLE copied (n) AS SELECT id, code, 'x' AS x FROM item WITH NO DATA;
INSERT INTO copied VALUES (1, 'long');
CREATE TABLE pair (a int, b int, PRIMARY KEY (a, b));
INSERT INTO pair VALUES (1, 1), (1, 2);
INSERT INTO pair VALUES (1, NULL);
DROP TABLE IF EXISTS nosuch, copied, pair;
DROP TABLE copied;
-- COPY keeps NULL, the empty string and awkward text apart.
CREATE TABLE note (id int, body text);
COPY note FROM STDIN (FORMAT csv, HEADER match);
id,body
1,
2,""
3,"a,""b""
c"
4,"\."
\.
COPY note FROM STDIN;
5	tab\there
6	\N
\.
COPY note FROM STDIN (FORMAT csv);
7,fine
8,too,many
9,never read
\.
COPY note TO STDOUT (FORMAT csv, HEADER, FORCE_QUOTE (id));
COPY (SELECT * FROM note ORDER BY id DESC) TO STDOUT;
\copy note to stdout with csv delimiter ';' null 'NULL'
COPY note TO STDOUT (FORMAT csv, DELIMITER '"');
COPY note TO STDOUT (QUOTE '"');
COPY note TO STDOUT (nosuch);
-- Indexes follow large changes.
CREATE TABLE big (i int PRIMARY KEY, k text);
CREATE INDEX ON big (k DESC);
INSERT INTO big SELECT i, md5(i::text) FROM generate_series(1, 5000) i;
UPDATE big SET i = i + 5000, k = reverse(k) WHERE i % 3 = 0;
DELETE FROM big WHERE k < '4' OR i IN (SELECT i * 7 FROM big);
SELECT count(*), sum(i), (SELECT k FROM big ORDER BY k DESC LIMIT 1), (SELECT count(*) FROM big WHERE i BETWEEN 5000 AND 5050) FROM big;
UPDATE big SET i = 1, k = 'a', i = 2;
UPDATE big SET i = 1, nosuch = 2;
INSERT INTO big (i, i) VALUES (1, 2);
