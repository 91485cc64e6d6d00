-- Run with every optional library. read.sql then runs on the same file without them.
CREATE TABLE word (w text COLLATE "de-x-icu" PRIMARY KEY);
INSERT INTO word VALUES ('Äpfel'), ('zebra');
