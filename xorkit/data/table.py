"""Labelled points from a table as people save it: the title, header, index and label."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from xorkit.arrays import Array
from xorkit.data.cells import Row, read_rows, require_one_decimal_mark, to_number

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null"}


@dataclass(frozen=True, eq=False)
class Table:
    """X has shape (rows, features). The names are None if the file has no header."""

    X: Array
    y: NDArray[Any]
    feature_names: list[str] | None


def read_points(path: str | Path, label: str | None = None) -> tuple[Array, NDArray[Any]]:
    """The features X (rows, features) and the labels y (rows,) of a CSV file with two classes.

    The label is the last column unless `label` names one. Text labels come back in lower case.
    Anything unclear raises ValueError with the line or column; no row of data is dropped.
    """
    table = read_table(path, label)
    return table.X, table.y


def read_table(path: str | Path, label: str | None = None) -> Table:
    """`read_points`, with the names of the columns."""
    try:
        rows, separator = read_rows(Path(path))
        header, rows = _split_header(_without_title(rows), label)
        return _table(header, rows, label, separator)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _fold(cell: str) -> str:
    return " ".join(normalize("NFC", cell).casefold().split())


def _class_of(cell: str) -> float | str:
    number = to_number(cell)
    return _fold(cell) if number is None else number


def _filled(row: Row) -> int:
    """The position of the last cell that is not empty, counted from 1."""
    return max(i for i, cell in enumerate(row.cells, 1) if cell)


def _without_title(rows: list[Row]) -> list[Row]:
    """Skip what stands above the table: short rows of text, and lines over a header."""
    width = Counter(map(_filled, reversed(rows))).most_common(1)[0][0]

    def is_text(row: Row) -> bool:
        return all(to_number(cell) is None for cell in row.cells)

    start = 0
    while start + 1 < len(rows):
        row, below = rows[start], rows[start + 1]
        alone = sum(map(bool, row.cells)) == 1 and is_text(row) and width > 1
        # Cells that repeat, as in "NA,NA,NA", are a row with faults and not a header.
        names = [cell for cell in below.cells if cell]
        over_header = is_text(below) and len(set(names)) == len(names) >= width - 1
        short = _filled(row) < width and to_number(row.cells[0]) is None
        if not (
            alone or over_header and (short or is_text(row)) or short and _filled(row) < width - 1
        ):
            break
        start += 1
    return rows[start:]


def _split_header(rows: list[Row], label: str | None) -> tuple[list[str] | None, list[Row]]:
    """The column names, if the first row has them, and the data, all cut to one width."""
    first, rest = rows[0], rows[1:]
    if not rest:
        raise ValueError(f"line {first.line} is the only row of the table")
    width = Counter(map(_filled, rest)).most_common(1)[0][0]
    cells = first.cells[: _filled(first)]
    numbers = [number for cell in cells if (number := to_number(cell)) is not None]
    # A column may be named by a year, and pandas numbers the columns that have no name.
    years = len(numbers) < len(cells) - 1 and all(number.is_integer() for number in numbers)
    numbered = len(numbers) > 1 and cells[: len(numbers)] == list(map(str, range(len(numbers))))
    repeats = any(_class_of(row.cells[_filled(row) - 1]) == _class_of(cells[-1]) for row in rest)
    named = label is not None and _fold(label) in map(_fold, cells)
    header = None
    if named or not repeats and (not numbers or years or numbered or cells[0] == ""):
        # R's write.table gives its row names no cell in the header.
        header = [""] * (len(cells) == width - 1) + [_fold(cell) for cell in cells]
        rows, width = rest, max(width, len(header))
        if len(header) < width:
            raise ValueError(f"line {first.line} names {len(header)} columns out of {width}")
    for row in rows:
        if len(row.cells) < width or _filled(row) > width:
            raise ValueError(f"line {row.line} has {len(row.cells)} cells, not {width}")
    return header, [Row(row.line, row.cells[:width]) for row in rows]


def _has_index(header: list[str] | None, rows: list[Row]) -> bool:
    """Whether the first column is the unnamed index that pandas and R write."""
    cells = [row.cells[0] for row in rows]
    numbers = [to_number(cell) for cell in cells]
    if header is None:
        counting = numbers in (list(range(len(rows))), list(range(1, len(rows) + 1)))
        if counting and len(rows[0].cells) > 2:
            raise ValueError("column 1 counts the rows: is it a feature or an index? Add a header")
        return False
    if header[0] not in ("", "unnamed: 0"):
        return False
    if len(set(cells)) < len(cells) or any(n is not None and n % 1 for n in numbers):
        raise ValueError("column 1 has no name and does not look like an index; name or remove it")
    return True


def _table(header: list[str] | None, rows: list[Row], label: str | None, separator: str) -> Table:
    columns = list(range(_has_index(header, rows), len(rows[0].cells)))
    names = [f"column {j + 1}" for j in range(len(rows[0].cells))]
    target = columns[-1]
    if header is not None:
        names = [f"{place} ({name!r})" for place, name in zip(names, header, strict=True)]
    if label is not None:
        if header is None:
            raise ValueError(f"there is no header in which to find the column {label!r}")
        matches = [j for j in columns if header[j] == _fold(label)]
        if len(matches) != 1:
            raise ValueError(f"{len(matches)} columns are named {label!r}; the names are {header}")
        target = matches[0]
    columns.remove(target)
    if not columns:
        raise ValueError("the table needs a column of features beside the label")
    for row in rows:
        for j in columns:
            if to_number(row.cells[j]) is None:
                fault = f"{row.cells[j][:40]!r} is not a number" if row.cells[j] else "empty cell"
                raise ValueError(f"line {row.line}, {names[j]}: {fault}")
    require_one_decimal_mark([(row.line, row.cells[j]) for row in rows for j in columns], separator)
    return Table(
        np.array([[to_number(row.cells[j]) for j in columns] for row in rows]),
        _labels(rows, target, names[target]),
        None if header is None else [header[j] for j in columns],
    )


def _labels(rows: list[Row], column: int, name: str) -> NDArray[Any]:
    """Numbers if both classes are numbers, and otherwise text."""
    labels = [_class_of(row.cells[column]) for row in rows]
    first_lines: dict[float | str, int] = {}
    for row, label in zip(rows, labels, strict=True):
        if label in _MISSING:
            raise ValueError(f"line {row.line}, {name}: the label is empty or missing")
        first_lines.setdefault(label, row.line)
    if len(first_lines) != 2:
        seen = ", ".join(f"{k!r} (line {n})" for k, n in list(first_lines.items())[:4])
        raise ValueError(
            f"the label, {name}, must have two classes but has {len(first_lines)}: {seen}"
            + ", …" * (len(first_lines) > 4)
        )
    whole = [int(k) if isinstance(k, float) and k.is_integer() else k for k in labels]
    return np.array(whole)
