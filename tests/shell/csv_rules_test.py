"""Ordinary CSV files that invite a wrong guess."""

import unittest

from shell_case import ShellCase

# The file, its rows, and what a notice must say.
CASES = {
    "a bare point": ("k\n300.\n77.5\n", ["300", "77.5"], ""),
    "ranks": ("k\n1.\n2.\n", ["1.", "2."], ""),
    "a blank row": ("sku,stock\nbolt,none left\n\nnut,soon\npin,7\n", ["bolt|none left", "nut|soon", "pin|7"], "skip"),
    "part codes": ("code\n1204\n12E3\n", ["1204", "12E3"], "types"),
    "hashes": ("h\nc5a880faf6\n", ["c5a880faf6"], ""),
    "real exponents": ("x\n1.5E2\n12E3\n", ["150", "12000"], ""),
    "lists": ('rooms,fee\n"1,2",3.50\n"3,10",4.25\n', ["1,2|3.50", "3,10|4.25"], "types"),
    "an open quote in a comment": ('# from,"wave\nid,plant\n1,fern\n', ["1|fern"], "line 2"),
    "coordinates": ("lat;price\n52.520;3,50\n48.137;4,25\n", ["52.520|3.50", "48.137|4.25"], "decimal"),
    "thousands": ("n;price\n1.520;3,50\n48;4,25\n", ["1520|3.50", "48|4.25"], "decimal"),
    "a tie of delimiters": ("1,red;blue,30\n2,tan;grey,40\n", ["1|red;blue|30", "2|tan;grey|40"], "delimiter"),
    "a note below": ("town;n\nnorth;120\n\nSource: office\n", ["north|120"], "line 4"),
    "a long comment": ("# note\n" * 150 + "day,mm\n1,2\n", ["1|2"], "line 151"),
    "a comment between rows": ("a,b\n1,2\n# paused\n3,4\n", ["1|2", "3|4"], "line 3"),
    "rows that start with #": ("colour,n\n#ff0000,1\n# x,2\n", ["#ff0000|1", "# x|2"], ""),
    "years in the header": ("crop,2021,2022\noats,1.5,2\n", ["oats|1.5|2"], "header"),
    "one column with bars": ("genres\ndrama|war\ncrime|noir\n", ["drama|war", "crime|noir"], "skip"),
    "a stray quote": ('id\tt\tn\n1\t"a\t3\n2\t12"\t5\n', ["1|a\t3", "2\t12|5"], "quote => ''"),
    "the year first or last": ("day\n23-12-30\n24-01-02\n", ["23-12-30", "24-01-02"], "date_order"),
}


class CsvRulesTest(ShellCase):
    def test_each_file_gives_its_rows_and_says_what_was_guessed(self) -> None:
        for name, (content, rows, notice) in CASES.items():
            with self.subTest(name):
                self.write("f.csv", content)
                done = self.shell("-qAt", "-c", "SELECT * FROM 'f.csv'")
                self.assertEqual(done.stdout.splitlines(), rows, done.stderr)
                self.assertTrue(notice in done.stderr if notice else not done.stderr, done.stderr)

    def test_the_year_may_be_said_to_come_first(self) -> None:
        self.write("f.csv", "day\n23-12-30\n")
        self.assertEqual(self.rows("SELECT day + 1 FROM read_csv('f.csv', date_order => 'YMD')"), ["2023-12-31"])

    def test_a_short_row_is_a_note_only_at_the_end(self) -> None:
        self.write("f.csv", "a,b\n1,2\n\nstray\n3,4\n")
        self.assert_fails("SELECT * FROM 'f.csv'", "line 4 has 1 field")

    def test_codes_that_would_cast_to_dates_stay_text(self) -> None:
        self.write("in.csv", "a,b,c\nJ123,2024-03-17 0915,2024-03-17 09:15 GMT+2\n")
        types = self.rows("SELECT pg_typeof(a), pg_typeof(b), pg_typeof(c) FROM 'in.csv'")
        self.assertEqual(types, ["text|text|text"])


if __name__ == "__main__":
    unittest.main()
