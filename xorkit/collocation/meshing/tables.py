"""A Param in time with a default: between its given times it falls back to that default."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import pyomo.environ as pyo

from xorkit.collocation.internals import component_being_extended, follow_rule
from xorkit.collocation.structure import position


@dataclass(eq=False)
class Table:
    """Such a Param, and how it stood when the new points were added."""

    param: Any
    place: int  # of the time, in its index
    given: list[float]
    was_full: bool = False
    # The components whose rules read an immutable one at new points, each with the column read.
    readers: list[tuple[Any, tuple[Any, ...]]] = field(default_factory=list)

    def split(self, index: Any) -> tuple[tuple[Any, ...], float]:
        """An index, as the other indices and the time."""
        parts = index if isinstance(index, tuple) else (index,)
        return parts[: self.place] + parts[self.place + 1 :], parts[self.place]

    def columns(self) -> dict[tuple[Any, ...], dict[float, Any]]:
        """Its values by time, for each of its other indices.

        A mutable Param keeps every default that is read, so there a default counts as no value.
        """
        found: dict[tuple[Any, ...], dict[float, Any]] = defaultdict(dict)
        for index, value in self.param.extract_values_sparse().items():
            if not self.param.mutable or value != self.param.default():
                others, t = self.split(index)
                found[others][t] = value
        return found

    def unfilled(self) -> dict[tuple[Any, ...], dict[float, Any]]:
        """The columns that say something at the given times, and nothing between them."""
        given, default = set(self.given), self.param.default()
        return {
            others: column
            for others, column in self.columns().items()
            if given.issuperset(column) and any(value != default for value in column.values())
        }

    def is_full(self, column: dict[float, Any]) -> bool:
        """Whether it has a value at every given time. Fewer may be meant as points."""
        return len(column) == len(self.given)

    def complaint(self) -> str:
        fill = "fill it in after discretize, or " if self.param.mutable else ""
        return (
            f"{self.param.name} has values at the given times only, and is read between them, "
            f"where it is {self.param.default()}; {fill}give it a rule"
        )


@contextmanager
def watched_tables(model: Any, depth: Any) -> Iterator[list[Table]]:
    """Around a discretization: find the tables, and note which are read at the new points."""
    tables = []
    with ExitStack() as stack:
        for param in model.component_objects(pyo.Param):
            place, default = position(param, depth), param.default()
            if place is None or not isinstance(default, Real) or follow_rule(param):
                continue
            table = Table(param, place, list(depth))
            table.was_full = any(map(table.is_full, table.unfilled().values()))
            tables.append(table)
            if not param.mutable:  # its default becomes a plain number, and leaves no trace
                param.set_default(_noting(table, default))
                stack.callback(param.set_default, default)
        yield tables


def _noting(table: Table, default: Any) -> Any:
    def rule(_: Any, *index: Any) -> Any:
        reader, others = component_being_extended(), table.split(index)[0]
        is_new = not any(reader is known and others == column for known, column in table.readers)
        if reader is not None and is_new:
            table.readers.append((reader, others))
        return default

    return rule
