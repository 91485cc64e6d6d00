\set VERBOSITY terse
SELECT w FROM word WHERE w = 'Äpfel';
SELECT w FROM word ORDER BY w COLLATE "C";
SELECT max(w) FROM word;
SELECT *, data -> 'a' FROM event ORDER BY data;
SELECT '{}'::jsonb;
SELECT line ~ 'a' FROM event;
SET timezone = 'Europe/Oslo';
INSERT INTO event (line) VALUES ('b2');
DROP INDEX by_digits;
INSERT INTO event (line) VALUES ('b2') RETURNING line;
CHECK DATABASE;
