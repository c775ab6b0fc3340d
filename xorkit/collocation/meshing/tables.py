"""A Param in time with a default: between its given times it falls back to that default."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any

import pyomo.environ as pyo

from xorkit.collocation.internals import follow_rule
from xorkit.collocation.structure import position


@dataclass(eq=False)
class Table:
    """Such a Param, and how it stood when the new points were added."""

    param: Any
    place: int  # of the time, in its index
    given: list[float]
    had_a_stretch: bool = False
    read_between: set[tuple[Any, ...]] = field(default_factory=set)  # by a rule, at new points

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

    def has_a_stretch(self, column: dict[float, Any]) -> bool:
        """Whether it has values at two given times in a row. One alone may be meant as a point."""
        return any(a in column and b in column for a, b in pairwise(self.given))

    def require_fillable(self) -> None:
        """An immutable table's default is now a plain number in the rows, beyond mending."""
        if self.param.mutable:
            return
        for others, column in self.unfilled().items():
            if others in self.read_between and self.has_a_stretch(column):
                raise ValueError(self.complaint())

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
            table.had_a_stretch = any(map(table.has_a_stretch, table.unfilled().values()))
            tables.append(table)
            param.set_default(_noting(table, default))
            stack.callback(param.set_default, default)
        yield tables


def _noting(table: Table, default: Any) -> Any:
    def rule(_: Any, *index: Any) -> Any:
        table.read_between.add(table.split(index)[0])
        return default

    return rule
