"""A delimited text file as numbered rows of cells, and those cells as numbers."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 20_000_000

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


def read_rows(path: Path) -> tuple[list[Row], str]:
    """The rows that are not blank, with their cells stripped, and the separator."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError("the file is not UTF-8 text; save it as CSV UTF-8") from error
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip(',;\t "')]
    if not lines:
        raise ValueError("the file is empty")
    # A line from the middle is data, not a title. Commas come last: they may be decimal marks.
    number, sample = lines[len(lines) // 2]
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", ","]
    try:
        separator = sniffer.sniff(sample[:2000], delimiters="\t;,").delimiter
    except csv.Error as error:
        raise ValueError(f"line {number} has no comma, semicolon or tab between cells") from error
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            rows.append(Row(reader.line_num, [cell.strip() for cell in cells]))
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from error
    return [row for row in rows if any(row.cells)], separator


def to_number(cell: str) -> float | None:
    """The finite number that a cell spells, with a decimal point or comma, or else None."""
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(cell) and math.isfinite(value := float(cell.replace(",", "."))):
        return value
    return None


def require_one_decimal_mark(cells: list[tuple[int, str]], separator: str) -> None:
    """Refuse numbers, given as (line, cell), whose commas or points might group thousands."""
    commas = [(line, cell) for line, cell in cells if "," in cell]
    points = [(line, cell) for line, cell in cells if "." in cell]
    if commas and points:
        raise ValueError(
            f"line {commas[0][0]} has {commas[0][1]!r} but line {points[0][0]} has "
            f"{points[0][1]!r}; use one decimal mark and no thousands separator"
        )
    if commas and separator != ";" and all(_MAYBE_THOUSANDS.fullmatch(c) for _, c in commas):
        raise ValueError(
            f"line {commas[0][0]}: the comma in {commas[0][1]!r} could mark decimals or "
            "thousands; use a decimal point and no thousands separator"
        )
