"""Cutting delimited text into cells."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from io import StringIO, TextIOWrapper
from itertools import chain
from operator import iadd
from typing import TYPE_CHECKING

from nnviz.data.tables import bulk
from nnviz.data.tables.layout import Block, Bulk, Form, Row
from nnviz.errors import NnvizError

if TYPE_CHECKING:
    from _csv import Reader

#: A piece of text has few enough characters to stay in the processor's cache.
_PIECE = 65_536
#: Arrow takes time to load, and to start on each column. So it is for large tables, in pieces that are long enough.
_ARROW_CELLS, _ARROW_ROWS, _ARROW_PIECE, _PIECE_PER_COLUMN = 500_000, 1000, 2_000_000, 32_768


class Splitter:
    """Takes a text's rows one at a time, or many at a time, which is several times faster."""

    def __init__(self, text: TextIOWrapper, separator: str, height: int) -> None:
        self.text, self.separator, self.height, self.line = text, separator, height, 1

    def rows(self, taken: Sequence[str] = ()) -> Iterator[Row]:
        """All the rows to come or, if some lines were `taken` from the text already, those that start in them."""
        first, reader = self.line, self._reader(chain(taken, self.text))
        try:
            for cells in reader:
                line, self.line = self.line, first + reader.line_num
                yield line, cells
                if 0 < len(taken) <= reader.line_num:
                    return
        except csv.Error as error:
            raise NnvizError(f"row {self.line}: a quotation mark is not closed, or text follows it ({error})") from None

    def rest(self, form: Form) -> Iterator[Bulk | Block | Iterator[Row]]:
        """Many rows together wherever each line is one row of the table's width, and single rows elsewhere."""
        large = self.height >= max(_ARROW_CELLS / form.width, _ARROW_ROWS) and self.separator != " "
        size = _PIECE
        while text := self.text.read(size) + self.text.readline():
            lines = text.removesuffix("\n")
            piece: Bulk | Block | None = bulk.whole_numbers(lines, self.line, self.separator, form)
            if large and not piece:
                piece = bulk.any_columns(lines, self.line, self.separator, form)
                size = max(_ARROW_PIECE, _PIECE_PER_COLUMN * form.width) if piece else _PIECE
            if piece := piece or self._block(lines, form.width):
                self.line += len(piece.lines)
            yield piece or self.rows(list(StringIO(text)))

    def _block(self, text: str, width: int) -> Block | None:
        lines = text.split("\n")
        spaced = self.separator == " " and '"' not in text and len(text) <= csv.field_size_limit()
        try:
            rows = list(map(str.split, lines) if spaced else self._reader(lines))
        except csv.Error:
            return None
        fits = len(rows) == len(lines) and set(map(len, rows)) == {width}
        return Block(range(self.line, self.line + len(rows)), reduce(iadd, rows, [])) if fits else None

    def _reader(self, lines: Iterable[str]) -> "Reader":
        if self.separator == " ":
            lines = map(" ".join, map(str.split, lines))
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
