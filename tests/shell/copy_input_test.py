"""What COPY FROM makes of line ends and backslashes."""

import unittest

from shell_case import ShellCase

LOAD = "CREATE TABLE t (a text); COPY t FROM 'in.txt' (FORMAT {}); SELECT array_agg(a) FROM t"


class CopyInputTest(ShellCase):
    def test_every_kind_of_line_end_is_read(self) -> None:
        for text in ("a\nb\n", "a\r\nb\r\n", "a\rb\r", "a\rb", "a\r\nb", "a\nb\r\n"):
            for form in ("text", "csv"):
                with self.subTest(text=text, form=form):
                    self.write("in.txt", text)
                    self.assertEqual(self.rows(LOAD.format(form)), ["{a,b}"])

    def test_a_stray_carriage_return_is_refused(self) -> None:
        late = "a\n" * 200_000 + "b\rc\n"
        for text, line in (("a\nb\rc\n", 2), ("a\r\nb\rc\r\n", 2), ("a\rb\nc\n", 2), ("a\nb\r", 2), (late, 200_001)):
            for form in ("text", "csv"):
                with self.subTest(text=text[-8:], form=form):
                    self.write("in.txt", text)
                    self.assert_fails(LOAD.format(form), "carriage return", f"line {line}")

    def test_the_end_marker_stands_alone(self) -> None:
        self.write("in.txt", "a\n\\.\nb\n")
        self.assertEqual(self.rows(LOAD.format("text")), ["{a}"])
        for text in ("a\\.\n", "\\.a\n"):
            self.write("in.txt", text)
            self.assert_fails(LOAD.format("text"), "end-of-copy marker", "line 1")

    def test_a_last_backslash_is_dropped(self) -> None:
        self.write("in.txt", "a\\")
        self.assertEqual(self.rows(LOAD.format("text")), ["{a}"])


if __name__ == "__main__":
    unittest.main()
