"""Giving idle controls their polynomials' values, and their rates and outputs values to match."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.collections import ComponentMap, ComponentSet

from xorkit.collocation.rows import assign, change, clipped, evaluate, miss, terms
from xorkit.collocation.solving.idle import Gap, Idle
from xorkit.collocation.structure import Incidence

ROUND_OFF = 1e-13  # a row holds if it misses by less than this share of its terms
NEWTON_STEPS = 8  # from the polynomials' values, two or three are enough
DIFFERENCE = 1e-7  # the step of a finite difference, as a share of the value


@contextmanager
def set_aside(groups: list[Idle]) -> Iterator[None]:
    """Keep the spare equations from Ipopt. `fill` meets them afterwards.

    Its barrier pushes an idle control that has one bound far away, and the round-off in these
    equations would then keep it from converging.
    """
    rows = [row for group in groups for row in group.spare.values()]
    for row in rows:
        row.deactivate()
    try:
        yield
    finally:
        for row in rows:
            row.activate()


def give_multipliers(model: Any, groups: list[Idle]) -> None:
    """What was set aside binds nothing, so its multipliers are 0."""
    rows = [row for group in groups for row in group.spare.values()]
    controls = [v for group in groups for v in group.controls]
    missing = {"dual": rows, "ipopt_zL_out": controls, "ipopt_zU_out": controls}
    for suffix in model.component_objects(pyo.Suffix, active=True, descend_into=False):
        for entry in missing.get(suffix.local_name, []) if suffix.import_enabled() else []:
            suffix.setdefault(entry, 0.0)


def fill(groups: list[Idle], incidence: Incidence) -> bool:
    """Fill in every group, and say whether all the spare equations hold."""
    filled = [_fill(group, incidence) for group in groups]
    return all(filled)


def _fill(group: Idle, incidence: Incidence) -> bool:
    """Try the polynomials' values, then the nearest point's. If a row breaks, keep Ipopt's."""
    before = [(v, v.value) for v in group.entries]
    spare = ComponentSet(group.spare.values())
    allowed = [(row, 0.0 if row in spare else miss(row)) for row in group.rows]
    for propose in (_extended, _nearest):
        for v in group.entries:
            value = propose(group.gaps[v]) if v in group.gaps else v.value or 0.0
            if value is not None:
                _set_within_bounds(v, value)
        _solve_for(group.outputs, group.gaps, incidence)
        if all(miss(row) <= old or _holds(row) for row, old in allowed):
            return True
    assign(before)
    _solve_for(group.spare, group.gaps, incidence)
    return all(map(_holds, spare))


def _set_within_bounds(v: Any, value: float) -> None:
    v.set_value(clipped(value, v), skip_validation=True)


def _extended(gap: Gap) -> float | None:
    values = [w.value for w in gap.neighbours[: len(gap.weights)]]
    return None if None in values else float(np.dot(gap.weights, values))


def _nearest(gap: Gap) -> Any:
    return gap.nearest.value


def _size_nearby(gap: Gap | None) -> float:
    neighbours = gap.neighbours if gap else []
    return max((abs(w.value or 0) for w in neighbours), default=0) or 1.0


def _holds(row: Any) -> bool:
    size = sum(abs(factor * evaluate(part)) for factor, part in terms(row.body))
    return bool(miss(row) <= ROUND_OFF * size < np.inf)


def _solve_for(given_by: Any, gaps: Any, incidence: Incidence) -> None:
    """Newton's method, on all the outputs at once since their equations may be coupled."""
    outputs, equations = list(given_by), list(given_by.values())
    sizes = [_size_nearby(gaps.get(v)) for v in outputs]
    number = ComponentMap((row, k) for k, row in enumerate(equations))
    summands = [terms(row.body) for row in equations]
    for _ in range(NEWTON_STEPS):
        if all(map(_holds, equations)):
            return
        residuals = np.array([evaluate(row.body) - row.ub for row in equations])
        slopes = np.zeros((len(equations), len(equations)))
        for j, v in enumerate(outputs):
            for k in (number[row] for row in incidence.uses(v) if row in number):
                step = DIFFERENCE * max(abs(v.value or 0), sizes[j])
                slopes[k, j] = change(summands[k], v, step) / step
        if not (np.isfinite(residuals).all() and np.isfinite(slopes).all()):
            return
        try:
            steps = np.linalg.solve(slopes, -residuals)
        except np.linalg.LinAlgError:
            return
        for v, step in zip(outputs, steps, strict=True):
            _set_within_bounds(v, (v.value or 0) + step)
