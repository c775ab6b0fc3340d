"""A delimited text file as numbered rows of cells, and those cells as numbers."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

from xorkit.data.limits import MAX_BYTES, MAX_COLUMNS, MAX_LINES

MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_OTHER_FORMATS = {
    "a workbook or a zip archive": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "compressed": rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ",
    "Parquet, HDF5, NumPy, SQLite or PDF": rb"PAR1\x15|\x89HDF|\x93NUMPY|SQLite format|%PDF-",
    "ARFF": rb"(?i)(?:%.*\n|\s)*@relation",
    "JSON": rb"\s*(\[\s*[\[{]|{\s*\")",
    "HTML or XML": rb"(?i)\s*<(\?xml|!doctype|html|table)",
}


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    def __new__(cls, *stored: Any) -> Self:
        """Some pickled tables hold each row as a tuple, and pickle hands that to this method."""
        row = super().__new__(cls)
        if stored:
            vars(row).update(line=stored[0], cells=stored[1])
        return row

    @cached_property
    def width(self) -> int:
        """The place of the last cell that is not empty, counted from 1."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])


def read_rows(path: Path) -> tuple[Iterator[Row], str]:
    """The rows that are not blank, with their cells stripped, and the separator."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    for kind, signature in _OTHER_FORMATS.items():
        if re.match(signature, content[:100_000]):
            raise ValueError(f"the file is {kind}, not a table in plain text; save it as CSV")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise ValueError("the file is not UTF-8 text; save it as CSV UTF-8") from error
    if (count := text.count("\n")) > MAX_LINES:
        raise ValueError(f"{count:,} lines are past the limit of {MAX_LINES:,}")
    lines = io.StringIO(text).readlines()
    if not (full := [line for line in lines if line.strip(',;\t "\n')]):
        raise ValueError("the file is empty")
    # The later lines are data, not titles. Commas come last: they may be decimal marks.
    unquoted = [re.sub('"[^"]*"', "x", line).strip() for line in full[len(full) // 2 :][:1000]]
    common = (s for s in "\t;|," if 2 * sum(s in line for line in unquoted) >= len(unquoted))
    return _split(lines, separator := next(common, " ")), separator


def _split(lines: list[str], separator: str) -> Iterator[Row]:
    """A quoted cell may run over several lines, but not over lines that could each be a row."""
    reader, done = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if (width := len(cells)) > MAX_COLUMNS:
                raise ValueError(f"{width:,} columns are past the limit of {MAX_COLUMNS:,}")
            spanned = ([*map(str.strip, s.split(separator))] for s in lines[done : reader.line_num])
            whole = (s for s in spanned if len(s) >= max(2, width) and any(map(_NUMBER.match, s)))
            if reader.line_num > done + 1 and len(list(whole)) > 1:
                raise csv.Error(f"a cell runs on to line {reader.line_num}")
            if any(cells := list(map(str.strip, cells))):
                yield Row(done + 1, cells)
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(f"line {done + 1}: {error}; is a quotation mark left open?") from None


def fold(cell: str) -> str:
    """Text without its differences of case and spacing."""
    return " ".join(normalize("NFC", cell).casefold().split())


def class_of(cell: str) -> float | str:
    """What a label means, however it is spelt."""
    if (number := to_number(cell)) is None:
        return fold(cell)
    return int(number) if number.is_integer() else number


def to_number(cell: str) -> float | None:
    """The finite number that a cell spells, with a decimal point or comma, or else None."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(cell) and math.isfinite(value := float(cell.replace(",", "."))):
        return value
    return None
