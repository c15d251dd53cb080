"""Reading 100 MB tables of several kinds, as a whole `nnviz data` command."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measuring import command, show

BYTES = 100_000_000
#: A table is this many different rows, over and over.
ROWS = 20_000

random = np.random.default_rng(0)


def decimals(separator: str, mark: str = ".") -> list[str]:
    rows = random.normal(size=(ROWS, 21)).tolist()
    return [separator.join(f"{number:.6f}" for number in row).replace(".", mark) for row in rows]


def labelled(quote: str = "") -> list[str]:
    numbers = np.char.mod("%.2f", random.normal(20, 8, size=(ROWS, 5)))
    numbers[random.random(numbers.shape) < 0.01] = ""
    choices = ("red", "green", "blue"), ("north", "south", "east", "west"), ("yes", "no")
    labels = [random.choice([quote + label + quote for label in labels], ROWS) for labels in choices]
    return [",".join(row) for row in np.column_stack([numbers, *labels]).tolist()]


def pixels() -> list[str]:
    rows = random.integers(256, size=(ROWS // 10, 785)) * (random.random((ROWS // 10, 785)) < 0.2)
    return [",".join(map(str, row)) for row in rows.tolist()]


def named() -> list[str]:
    """No name comes twice."""
    rows = [",".join(row.split(",")[:8]) for row in decimals(",")]
    return [f"Person {n},{rows[n % ROWS]}" for n in range(BYTES // 80)]


KINDS: dict[str, Callable[[], list[str]]] = {
    "21 decimals": lambda: decimals(","),
    "21 decimals, between spaces": lambda: decimals(" "),
    "21 decimals, with decimal commas": lambda: decimals(";", ","),
    "5 numbers with gaps, and 3 labels": labelled,
    "the same, with the labels in quotes": lambda: labelled('"'),
    "785 small whole numbers": pixels,
    "a name, and 8 decimals": named,
}


def write(path: Path, rows: list[str]) -> int:
    text = "\n".join(rows) + "\n"
    whole = (text * (BYTES // len(text) + 1))[:BYTES].rpartition("\n")[0] + "\n"
    path.write_text(whole)
    return whole.count("\n")


def main() -> None:
    results = []
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.txt")
        for kind, rows in KINDS.items():
            count = write(path, rows())
            results.append((kind, f"{count:,}", *command("-m", "nnviz", "data", str(path), "--json", rounds=2)))
    show(("100 MB of", "rows", "seconds", "peak MB"), results)


if __name__ == "__main__":
    main()
