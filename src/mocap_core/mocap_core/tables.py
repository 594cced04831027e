"""Lines and tables of text, as editors and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator

from mocap_core import limits
from mocap_core.errors import BrokenFile

HEAD_CHARACTERS = 20_000
"""A format is told from this much of a file's start."""

_LINE = re.compile(r"[^\n]+")
_COMMENT = re.compile(r'[ "]*#(?!N/A|[A-Z/0]+[!?])')
"""A spreadsheet's error, such as #REF!, is none."""


def lines(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """The lines from an index on that are not empty, with their numbers."""
    number, counted = 1, 0
    for found in _LINE.finditer(text, start):
        number, counted = number + text.count("\n", counted, found.start()), found.end()
        if found.end() - found.start() > limits.LINE_CHARACTERS:
            raise BrokenFile(f"the line is longer than {limits.LINE_CHARACTERS} characters", number)
        # Files that were joined end to end keep their byte-order marks.
        yield number, found[0].lstrip("\ufeff")


class Table:
    """The cells below a header, which shows whether commas, semicolons, tabs or bars part them."""

    def __init__(self, text: str, header: re.Match[str]) -> None:
        """`header` is a match of its whole line."""
        self._lines, self._ended = lines(text, header.start()), False
        self._delimiter = max(",;\t|", key=header[0].count)
        self.line = 0
        """Where the latest row starts."""
        self.names: list[str] = []
        self._rows = self._read()
        self._header = next(self._rows)
        self.names = [re.sub(r"[ -]", "_", cell.lower().lstrip("# ")) for cell in self._header]

    def __iter__(self) -> Iterator[list[str]]:
        """Without empty rows, comments and repeats of the header. A row may be short."""
        for cells in self._rows:
            if any(cells[len(self.names) :]):
                raise self.wrong_width(cells)
            if any(cells) and cells != self._header:
                yield cells

    def wrong_width(self, cells: list[str]) -> BrokenFile:
        return BrokenFile(f"{len(cells)} cells, but the header has {len(self.names)}", self.line)

    def _read(self) -> Iterator[list[str]]:
        self._in_row = False
        try:
            for row in csv.reader(self._feed(), delimiter=self._delimiter, skipinitialspace=True):
                if self._ended:
                    raise BrokenFile("a quotation mark is never closed", self.line)
                self._in_row = False
                yield [cell.strip() for cell in row]
        except csv.Error as error:
            raise BrokenFile(f"broken CSV: {error}", self.line) from None

    def _feed(self) -> Iterator[str]:
        for number, line in self._lines:
            if not self._in_row:
                if self.names and self._is_comment(line):
                    continue
                self.line, self._in_row = number, True
            yield line.replace("\N{NO-BREAK SPACE}", " ") + "\n"
        self._ended = True

    def _is_comment(self, line: str) -> bool:
        # A performer may be named #1.
        may_be_named = self.names[0] == "performer" and line.count(self._delimiter) > 1
        return not may_be_named and _COMMENT.match(line) is not None
