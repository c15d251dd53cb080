"""A column, and the judgement of what kind it is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from math import isnan
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import Floats, label
from nnviz.data.tables.spelling import MISSING

Kind = Literal["number", "category", "text", "id", "empty"]

MAX_CATEGORIES = 100


@dataclass(frozen=True, eq=False)
class Column:
    """`values` holds numbers, or indices into `labels` if there are any, with NaN where a cell is missing.

    A column with a `fault`, such as a word among its numbers, can be shown or left out but not learned from.
    """

    name: str
    kind: Kind
    values: Floats
    labels: tuple[str, ...] = ()
    fault: str = ""

    @classmethod
    def from_numbers(cls, name: str, values: Floats, fault: str = "") -> Column:
        if (infinite := np.isinf(values)).any():
            fault = f"row {infinite.argmax() + 1}, column {name!r}: the number is not finite"
        return cls(name, "empty" if np.isnan(values).all() and not fault else "number", values, fault=fault)

    @classmethod
    def from_cells(cls, name: str, cells: Sequence[float | str | None]) -> Column:
        """Numbers, unless some cell is text. Labels are categories if they recur, and otherwise free text."""
        distinct: dict[float | str | None, int] = {}
        choices = np.array([distinct.setdefault(cell, len(distinct)) for cell in cells], np.intp)
        if not any(isinstance(cell, str) for cell in distinct):
            return cls.from_numbers(name, np.array(cells, dtype=np.float64))
        return cls.from_choices(name, list(distinct), choices)

    @classmethod
    def from_choices(cls, name: str, cells: Sequence[float | str | None], choices: NDArray[np.intp]) -> Column:
        """As `from_cells`, for the column whose row n is `cells[choices[n]]`."""
        if not any(isinstance(cell, str) for cell in cells):
            return cls.from_numbers(name, np.array(cells, dtype=np.float64)[choices])
        texts = [cell if cell is None or isinstance(cell, str) else label(cell) for cell in cells]
        labels = tuple(sorted({text for text in texts if text is not None}))
        places = {None: np.nan} | {text: place for place, text in enumerate(labels)}
        values = np.array([places[text] for text in texts], np.float64)[choices]
        present = np.count_nonzero(~np.isnan(values))
        free = len(labels) > min(MAX_CATEGORIES, max(10, present / 2)) or len(labels) == present > 2
        return cls(name, "text" if free else "category", values, labels)

    @classmethod
    def from_names(cls, name: str, names: Sequence[str], choices: NDArray[np.intp]) -> Column:
        """As `from_choices`, for what is known to be free text. It is not sorted."""
        missing = np.array([text.casefold() in MISSING for text in names])
        places = np.where(missing, np.nan, np.cumsum(~missing) - 1)
        return cls(name, "text", places[choices], tuple(compress(names, ~missing)))

    @property
    def is_usable(self) -> bool:
        """Whether it is an input unless the user says otherwise."""
        return self.kind in ("number", "category")

    def cells(self) -> tuple[float | str | None, ...]:
        """The inverse of `from_cells`."""
        return tuple(map(self._cell, self.values.tolist()))

    def text(self, row: int) -> str:
        cell = self._cell(self.values.item(row))
        return label(cell) if isinstance(cell, float) else cell or ""

    def _cell(self, value: float) -> float | str | None:
        return None if isnan(value) else self.labels[int(value)] if self.labels else value


def distinct_names(names: Iterable[str]) -> list[str]:
    """A column with no name goes by its position, and one whose name is taken has its position added."""
    distinct: dict[str, None] = {}
    for position, given in enumerate(names, 1):
        name = given or str(position)
        while name in distinct:
            name += f" ({position})"
        distinct[name] = None
    return list(distinct)
