"""Measurements in time, from a table as people save it: a column of times, and then the series."""

import re
import warnings
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from xorkit.arrays import Array
from xorkit.data.cells import MISSING, Row, fold, read_rows, to_number
from xorkit.data.decimals import check_decimal_marks
from xorkit.data.sheet import INDEX_NAMES, Sheet, is_word, split_header

_MONTH = re.compile(r"\d{4}-\d\d")
_DAY = re.compile(r"\d{4}-\d\d-\d\d.*|\d{8}")
_COUNTER_NAMES = {"#", "...1", "id", "index", "no", "no.", "nr", "obs", "row", "x"}


def read_record(path: str | Path) -> tuple[list[str], Array, Array]:
    """The names of the columns, the time's first; the times (rows,); the series (rows, series).

    The times must increase, and ISO dates count as days since the first. A missing value is NaN,
    and a whole series may be missing. Anything unclear raises ValueError with its place.
    """
    try:
        sheet = _read_sheet(Path(path))
        time, *others = sheet.columns
        name, times = _times(sheet, time)
        series = np.column_stack([_series(sheet, j) for j in others])
        if np.isnan(series).all():
            raise ValueError("no series holds a number")
        dated = _to_date(sheet.rows[0].cells[time]) is not None
        notes = check_decimal_marks(sheet, others if dated else [time, *others])
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    for note in notes + _doubts_about_counting(sheet, times, series):
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return [name, *map(sheet.name, others)], times, series


def _read_sheet(path: Path) -> Sheet:
    unread, separator = read_rows(path)
    header, rows = split_header(list(unread), _has_names)
    first = 1 if header and _has_index(header, rows) else 0
    columns = range(first, len(header) if header else max(row.width for row in rows))
    if len(columns) < 2:
        raise ValueError(
            "a record needs a column of times and then a series, "
            "split by commas, semicolons, tabs or spaces"
        )
    return Sheet(header, rows, columns, separator)


def _has_names(cells: list[str], body: list[Row]) -> bool:
    """A header does not begin with a time, and has a word over some series."""
    is_time = to_number(cells[0]) is not None or _to_date(cells[0]) is not None
    return not is_time and any(map(is_word, cells[1:]))


def _has_index(header: list[str], rows: list[Row]) -> bool:
    """Whether column 1 holds the row numbers that R and pandas write."""
    cells = [row.cells[0] for row in rows]
    if fold(header[0]) in ("rownames", "row.names"):
        return True
    if fold(header[0]) not in INDEX_NAMES or _to_date(cells[0]):
        return False
    if not _counts([to_number(cell) for cell in cells]):
        raise ValueError("column 1 has no name; name it if it is the time, or else remove it")
    return True


def _counts(numbers: list[float | None]) -> bool:
    return numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))


def _to_date(cell: str) -> datetime | None:
    """The moment that an ISO date spells. A month means its first day, and no zone means UTC."""
    if _MONTH.fullmatch(cell):
        cell += "-01"
    if not _DAY.fullmatch(cell):
        return None
    try:
        date = datetime.fromisoformat(cell)
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def _times(sheet: Sheet, j: int) -> tuple[str, Array]:
    """The name of the time, which says so if dates became days, and its values."""
    cells = sheet.column(j)
    dates, numbers = [_to_date(cell) for cell in cells], [to_number(cell) for cell in cells]
    # 20240131 is both a date and a number. It is a date only if the whole column is.
    origin = dates[0] if numbers[0] is None or all(dates) else None
    if origin:
        name = f"days since {cells[0]}"
        values = [(date - origin) / timedelta(days=1) if date else None for date in dates]
    else:
        name, values = sheet.name(j), numbers
    times = np.array(values, dtype=float)

    for i, cell in enumerate(cells):
        if fold(cell) in MISSING:
            raise _fault(sheet, i, j, "the time is missing")
        if np.isnan(times[i]) and i == 0 and sheet.header is None and is_word(cell):
            raise _fault(sheet, i, j, f"{cell[:40]!r} is no time, and no series has a name here")
        if np.isnan(times[i]):
            remedy = "write every time as a number, or every time as a date such as 2024-01-31"
            raise _fault(sheet, i, j, f"{cell[:40]!r} cannot be read as a time; {remedy}")
        if i > 0 and times[i] <= times[i - 1]:
            remedy = "put the time first, sort the rows by it, and keep one row for each time"
            fault = f"the times must increase, but {cell} follows {cells[i - 1]}; {remedy}"
            raise _fault(sheet, i, j, fault)
    return name, times


def _series(sheet: Sheet, j: int) -> Array:
    cells = sheet.column(j)
    values = [to_number(cell) for cell in cells]
    for i, (cell, value) in enumerate(zip(cells, values, strict=True)):
        if value is None and fold(cell) not in MISSING:
            wordy = values.count(None) == len(values)
            remedy = "remove the column" if wordy else "write a number, or leave the cell empty"
            raise _fault(sheet, i, j, f"{cell[:40]!r} is not a number; {remedy}")
    return np.array(values, dtype=float)


def _fault(sheet: Sheet, i: int, j: int, cause: str) -> ValueError:
    return ValueError(f"line {sheet.rows[i].line}, {sheet.place(j)}: {cause}")


def _doubts_about_counting(sheet: Sheet, times: Array, series: Array) -> list[str]:
    """Notes on numbers that may only count the rows or the columns. Measurements could, too."""
    notes = []
    unnamed = sheet.header is None or fold(sheet.name(sheet.columns[0])) in _COUNTER_NAMES
    next_could_be_time = series.shape[1] > 1 and (np.diff(series[:, 0]) > 0).all()
    if unnamed and _counts(times.tolist()) and next_could_be_time:
        place = sheet.place(sheet.columns[0])
        notes.append(f"{place} was read as the time; if it only numbers the rows, remove it")
    if sheet.header is None and sheet.rows[0].cells == [str(j) for j in sheet.columns]:
        line = sheet.rows[0].line
        notes.append(f"line {line} was read as a row; if it only numbers the columns, name them")
    return notes
