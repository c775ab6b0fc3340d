"""A second look at the tables and settings that `discretize` noted, as they stand now."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.collections import ComponentMap, ComponentSet
from pyomo.core.expr.visitor import identify_mutable_parameters

from xorkit.collocation.internals import doubts
from xorkit.collocation.meshing.settings import Setting
from xorkit.collocation.meshing.tables import Table
from xorkit.collocation.rows import outside
from xorkit.collocation.solving.matching import Matching
from xorkit.collocation.structure import (
    Incidence,
    algebraic_paths,
    collocated_sets,
    is_equation,
    is_rate,
    nodes,
    variable_paths,
)
from xorkit.errors import warn


def settle_doubts(model: Any, incidence: Incidence) -> list[Setting]:
    """Refuse what is wrong whatever the answer, and return the bounds that it must be held to."""
    bounds = []
    for depth in collocated_sets(model):
        for doubt in doubts(depth):
            if isinstance(doubt, Table):
                _require_filled(doubt, model, incidence)
            elif not doubt.is_left_behind():
                continue
            elif doubt.is_one_bound():
                bounds.append(doubt)
            elif _is_on_a_control(doubt, depth, incidence):
                raise ValueError(doubt.complaint())
    return bounds


def require_kept(bound: Setting, allowance: float, idle: Any) -> None:
    """Raise ValueError if the answer passes this bound between the given times."""
    limit = getattr(bound.given[0], bound.name)
    low, high = (limit, None) if bound.name == "lb" else (None, limit)
    for v in bound.between.values():
        if v not in idle and v.value is not None and outside(v.value, low, high) > allowance:
            raise ValueError(
                f"the answer has {v.name} = {v.value:.6g}, because {bound.complaint()}"
            )


def _is_on_a_control(setting: Setting, depth: Any, incidence: Incidence) -> bool:
    """Whether the path is free to move at a new collocation point, with the states held still."""
    points = np.array(list(depth))[nodes(depth)[2]].ravel().tolist()
    now = next(t for t in points if t in setting.between)
    if not incidence.uses(setting.between[now]):
        return False
    time = ComponentMap((v, t) for path in variable_paths(depth) for t, v in path.items())
    unknowns = [path[now] for path in algebraic_paths(depth) if not path[now].fixed]
    equations = [
        row
        for row in ComponentSet(row for v in unknowns for row in incidence.uses(v))
        if is_equation(row) and all(time.get(v, now) == now for v in incidence.variables(row))
    ]
    matching = Matching(unknowns, equations)
    return setting.between[now] in matching.steered(matching.controls)


def _require_filled(table: Table, model: Any, incidence: Incidence) -> None:
    """Refuse a table that must have been meant to go on between its times. Warn of any other."""
    unfilled = table.unfilled()
    if not unfilled:
        return
    found = _mutable_readers(table, model) if table.param.mutable else _noted_readers(table)
    readers = [(reader, unfilled[others]) for reader, others in found if others in unfilled]
    for reader, column in readers:
        in_dynamics = is_equation(reader) and any(map(is_rate, incidence.variables(reader)))
        if in_dynamics or (table.was_full and table.is_full(column)):
            raise ValueError(table.complaint())
    if readers:
        warn(table.complaint())


def _noted_readers(table: Table) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """The active entries of the components whose rules read an immutable table at new points."""
    for component, others in table.readers:
        if component.parent_block().active:
            yield from ((entry, others) for entry in component.values() if entry.active)


def _mutable_readers(table: Table, model: Any) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """Each active constraint or variable that reads a mutable table between its given times."""
    given = set(table.given)
    for reader in model.component_data_objects((pyo.Constraint, pyo.Var), active=True):
        parts = [reader.expr] if reader.ctype is pyo.Constraint else [reader.lower, reader.upper]
        for entry in (p for part in parts for p in identify_mutable_parameters(part)):
            if entry.parent_component() is table.param:
                others, t = table.split(entry.index())
                if t not in given:
                    yield reader, others
