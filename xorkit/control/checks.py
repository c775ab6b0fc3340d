"""A solved model as functions of depth, and checks that do not rely on the solver."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from xorkit import collocation
from xorkit.arrays import Array
from xorkit.collocation import Piecewise, rebuild, rebuild_costate
from xorkit.control.exact import closed_form
from xorkit.control.problem import Problem, require_kind
from xorkit.data import XOR_LABELS, XOR_POINTS
from xorkit.errors import SolveError


@dataclass(frozen=True, eq=False)
class Solution:
    """What Ipopt found. Each Piecewise maps n depths to the shape noted beside it."""

    problem: Problem
    objective: float
    inputs: Piecewise  # (n, 4, 2)
    logits: Piecewise  # (n, 4)
    weights: Piecewise  # (n, 3)
    costates: Piecewise  # (n, 4)
    terminal_logits: Array  # (4,)
    multipliers: Array  # (4,), of the lower margins


@dataclass(frozen=True)
class Report:
    """Each error is the largest over 4,001 depths."""

    objective: float
    exact_objective: float  # the closed form's J*
    lower_bound: float  # J* too
    accuracy: float  # share of the samples that the reintegrated flow classifies correctly
    min_margin: float
    max_weight: float
    logit_error: float
    weight_error: float
    reintegration_error: float  # rebuilt logits against DOP853's
    input_drift: float
    link_error: float  # terminal logits against the rebuilt h(T)
    overshoot: float  # how far any rebuilt polynomial passes its bound
    multipliers: tuple[float, ...]
    relative_overshoot: float = 0.0  # the largest overshoot as a share of its own bound

    @property
    def verified(self) -> bool:
        """Whether the checks bear the result out, to a thousandth.

        The true flow must follow the solver's logits, the margins must hold, and J must match the
        closed form. A polynomial rounds off a kink, so it may pass its bound, but by 0.5% at most.
        """
        return not failed_checks(self)


def failed_checks(report: Report) -> list[str]:
    """A clause for each check that keeps a report from being verified."""
    gap = report.objective / report.lower_bound - 1
    if report.exact_objective is None:  # stored by an early release, which had only a lower bound
        gap = min(gap, 0)
    checks = [
        ("J misses the closed form by", abs(gap), 1e-3, ".2%"),
        ("a margin falls short of 1 by", 1 - report.min_margin, 1e-3, ".3g"),
        ("the true flow leaves the logits by", report.reintegration_error, 1e-3, ".3g"),
        ("the inputs drift by", report.input_drift, 1e-3, ".3g"),
        ("the terminal logits miss h(T) by", report.link_error, 1e-3, ".3g"),
        ("a polynomial passes its bound by", report.relative_overshoot, 5e-3, ".2%"),
    ]
    return [
        f"{fault} {miss:{style}} ({allowed:{style}} is allowed)"
        for fault, miss, allowed, style in checks
        if not miss <= allowed  # so that NaN fails
    ]


def read_solution(model: Any, problem: Problem) -> Solution:
    """Rebuild the functions in a model that `collocation.solve` has solved."""
    require_kind("problem", problem, Problem)
    if not getattr(model, "dual", None):
        raise SolveError("this model holds no solution with duals: solve it first")
    return Solution(
        problem=problem,
        objective=float(pyo.value(model.objective)),
        inputs=rebuild(model.x, model.t),
        logits=rebuild(model.h, model.t),
        weights=rebuild(model.c, model.t),
        costates=rebuild_costate(model.logit_dynamics, model.t),
        terminal_logits=np.array([z.value for z in model.z.values()]),
        # One dual serves both sides of a margin; a negative one belongs to the upper side.
        multipliers=np.maximum([model.dual[c] for c in model.margin.values()], 0.0),
    )


def reintegrate(solution: Solution, t: ArrayLike, points: ArrayLike = XOR_POINTS) -> Array:
    """The logits of any points (..., 2) at depths t (n,) under the learned weights: (n, ...).

    The equation is linear, so h = φ(x)ᵀa for every x, where ȧ = c − λa.
    """
    require_kind("solution", solution, Solution)
    leak, c = solution.problem.leak, solution.weights
    a = collocation.reintegrate(lambda _, a, c: c - leak * a, np.zeros(3), t, c, tolerance=1e-13)
    return np.inner(a, solution.problem.features(points))


def _largest(values: ArrayLike) -> float:
    return float(np.abs(values).max())


def check(solution: Solution) -> Report:
    """Compare a solution with its constraints, with DOP853 and with the closed form."""
    require_kind("solution", solution, Solution)
    problem, formula = solution.problem, closed_form(solution.problem)
    t = np.linspace(0, problem.depth, 4001)
    x, h, c = solution.inputs(t), solution.logits(t), solution.weights(t)
    flow, ends = reintegrate(solution, t), solution.weights.ends
    # A weight may jump between elements, and it strays furthest on either side of the jump.
    sides = solution.weights(np.append(ends, np.nextafter(ends, 0)))
    peaks = np.array([_largest(x), _largest(h), _largest(np.vstack([c, sides]))])
    bounds = np.array([problem.input_bound, problem.logit_bound, problem.weight_bound])
    return Report(
        objective=solution.objective,
        exact_objective=formula.objective,
        lower_bound=formula.objective,
        accuracy=float(np.mean(np.sign(flow[-1]) == XOR_LABELS)),
        min_margin=float(np.min(XOR_LABELS * h[-1])),
        max_weight=float(peaks[2]),
        logit_error=_largest(h - formula.logits(t)),
        weight_error=_largest(c - formula.weights(t)),
        reintegration_error=_largest(h - flow),
        input_drift=_largest(x - XOR_POINTS),
        link_error=_largest(h[-1] - solution.terminal_logits),
        overshoot=float(np.max(peaks - bounds, initial=0)),
        multipliers=tuple(solution.multipliers.tolist()),
        relative_overshoot=float(np.max(peaks / bounds - 1, initial=0)),
    )
