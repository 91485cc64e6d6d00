-- Run with every optional library. read.sql then runs on the same file without them.
CREATE TABLE word (w text COLLATE "de-x-icu" PRIMARY KEY);
INSERT INTO word VALUES ('Äpfel'), ('zebra');
CREATE TABLE event (at timestamptz, data jsonb, line text);
CREATE INDEX by_digits ON event (substring(line FROM '\d+'));
INSERT INTO event VALUES ('2024-07-01 12:00 Europe/Oslo', '{"b": 1.50, "a": [2]}', 'a1');
