"""Reading many lines of delimited text without making a Python string of each cell.

The `csv` module says what the cells are. These readers take only text on which they are sure to agree with it, and
give None for any other.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from nnviz.data.tables.layout import Bulk, Form, is_comment
from nnviz.data.tables.spelling import MISSING

_GAPS = ["NaN", *(spelling for word in MISSING for spelling in (word, word.upper()))]


def whole_numbers(text: str, first_line: int, separator: str, form: Form) -> Bulk | None:
    """Pixels and counts make very many short cells, and NumPy is the quickest at those."""
    if not text[:100].replace(separator, "").replace("\n", "").isdigit():
        return None
    if text.encode().translate(None, f"0123456789\n{separator}".encode()):
        return None
    lines = text.split("\n")
    try:
        numbers = np.loadtxt(lines, np.int64, delimiter=separator.strip(" ") or None, ndmin=2)
    except ValueError:
        return None
    fits = numbers.shape == (len(lines), form.width)
    return Bulk(range(first_line, first_line + len(lines)), numbers.T, {}) if fits else None


def any_columns(text: str, first_line: int, separator: str, form: Form) -> Bulk | None:
    """By Arrow, if each line is a row of data. A column with a surprise among its numbers makes all of them words."""
    content, lines = text.encode(), range(first_line, first_line + text.count("\n") + 1)
    if b'"' in content and b'""' not in content:
        # `csv` skips the space before a quoted cell. At worst, this takes a space off the end of one.
        content = content.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    if not _quotes_enclose_cells(content, separator):
        return None
    for numeric in (form.numeric, [False] * form.width):
        with suppress(ValueError):
            bulk = _parsed(content, lines, separator, form._replace(numeric=numeric))
            return bulk if _is_all_data(bulk) else None
    return None


def _parsed(content: bytes, lines: range, separator: str, form: Form) -> Bulk:
    """Raises `ValueError` unless each line is a row, whose numeric cells are finite numbers or gaps."""
    import pyarrow as arrow
    from pyarrow import csv

    words = arrow.dictionary(arrow.int32(), arrow.string())
    types = {str(j): arrow.float64() if numeric else words for j, numeric in enumerate(form.numeric)}
    # Arrow's threads get a copy of their own. Letting go of Python's bytes while Python exits would abort it.
    (copy := arrow.BufferOutputStream()).write(content)
    table = csv.read_csv(
        copy.getvalue(),
        csv.ReadOptions(column_names=list(types), block_size=max(len(content) // 4, 100_000)),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(column_types=types, null_values=_GAPS, decimal_point=form.mark or "."),
    )
    if len(table) != len(lines):
        raise ValueError("a line is empty, or a cell has several")
    bulk = Bulk(lines, np.full((form.width, len(lines)), np.nan), {})
    column: Any
    for j, column in enumerate(map(arrow.ChunkedArray.combine_chunks, table.columns)):
        if not form.numeric[j]:
            bulk.words[j] = column.dictionary.to_pylist(), column.indices.to_numpy()
            continue
        bulk.numbers[j] = column.to_numpy(zero_copy_only=False)
        if np.count_nonzero(np.isfinite(bulk.numbers[j])) + column.null_count < len(lines):
            raise ValueError("a number is not finite")
    return bulk


def _quotes_enclose_cells(content: bytes, separator: str) -> bool:
    """Arrow lets stray quotation marks pass, where `csv` complains or reads them otherwise."""
    if b'"' not in content:
        return True
    characters = np.frombuffer(b"\n" + content + b"\n", np.uint8)
    quotes = np.flatnonzero(characters == ord('"'))
    outside = characters[quotes[::2] - 1].tobytes() + characters[quotes[1::2] + 1].tobytes()
    return len(quotes) % 2 == 0 and not outside.translate(None, f'{separator}\n"'.encode())


def _is_all_data(bulk: Bulk) -> bool:
    """Whether no row is a comment, and none might be blank."""
    firsts = bulk.words[0][0] if 0 in bulk.words else []
    if any(is_comment(text) for text in firsts if not text[:1].isalnum()):
        return False
    blank = np.isnan(bulk.numbers).all(axis=0)
    for texts, which in bulk.words.values():
        if blank.any():
            blank &= np.array([not text.strip() for text in texts])[which]
    return not blank.any()
