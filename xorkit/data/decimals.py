"""Whether the point or comma in a file's numbers marks decimals, or might group thousands."""

import re

from xorkit.data.cells import to_number
from xorkit.data.sheet import Sheet

_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
Cell = tuple[int, str]  # its line, and its text


def check_decimal_marks(sheet: Sheet, columns: list[int]) -> list[str]:
    """Notes on a mark that is probably for decimals. One that may well not be raises ValueError.

    A single number such as 0.125 or 1.25 settles the matter for the whole file.
    """
    numbers = [[(row.line, row.cells[j]) for row in sheet.rows] for j in columns]
    commas = [cell for column in numbers for cell in _with(",", column)]
    points = [cell for column in numbers for cell in _with(".", column)]
    if commas and points:
        raise ValueError(
            f"line {commas[0][0]} has {commas[0][1]!r} but line {points[0][0]} has "
            f"{points[0][1]!r}; use one decimal mark and no thousands separator"
        )
    marked = commas or points
    if not marked or not all(_MAYBE_THOUSANDS.fullmatch(text) for _, text in marked):
        return []
    if points and sheet.separator == ",":
        return []

    if commas:
        doubtful = [] if sheet.separator == ";" else commas
    else:
        mixed = [column for column in numbers if _has_ungrouped(column, sheet.separator)]
        doubtful = [cell for column in mixed for cell in _with(".", column)]
    if doubtful:
        line, text = doubtful[0]
        raise ValueError(
            f"line {line}: the mark in {text!r} could be for decimals or thousands; "
            "remove the thousands separators, or show one more decimal place"
        )
    line, text = marked[0]
    return [f"line {line}: the mark in {text!r} was read as a decimal mark, not as thousands"]


def _with(mark: str, column: list[Cell]) -> list[Cell]:
    return [(line, text) for line, text in column if mark in text]


def _has_ungrouped(column: list[Cell], separator: str) -> bool:
    """Whether a number such as 950 suggests that 1.200, in the same column, is twelve hundred.

    Semicolons come from places where a point groups thousands, so there 95 suggests it too.
    """
    whole = [text for _, text in column if "." not in text and to_number(text) is not None]
    return any(separator == ";" or len(text.lstrip("+-")) == 3 for text in whole)
