from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad, solve_ivp

from xorkit import InfeasibleError
from xorkit.control import Problem, closed_form, smallest_weight_bound
from xorkit.data import XOR_LABELS

# J* from a numerical solution of the dual problem.
REFERENCE = [
    (Problem(), 4.811713107708456),
    (Problem(leak=0), 3.3120888017406983),
    (Problem(leak=1e-14), 3.3120888017406983),
    (Problem(slope=0.72), 19.912939799601989),
    (Problem(leak=2), 14.033739595962609),
    (Problem(weight_bound=1.4), 4.8163446734858096),
    (Problem(slope=0.5, leak=0.7, depth=8), 97.560319807217),
]


@pytest.mark.parametrize(("problem", "objective"), REFERENCE)
def test_the_formula_against_quadrature_and_integration(problem, objective):
    formula, t = closed_form(problem), np.linspace(0, problem.depth, 21)
    kinks = formula.breaks or None
    energy = quad(lambda s: np.sum(formula.weights(s) ** 2), 0, problem.depth, points=kinks)[0]
    flow = solve_ivp(
        lambda s, h: problem.features() @ formula.weights(s) - problem.leak * h,
        t[[0, -1]], np.zeros(4), "DOP853", t_eval=t, rtol=1e-12, atol=1e-12,
    )  # fmt: skip
    assert formula.objective == pytest.approx(objective, rel=1e-12)
    assert energy == pytest.approx(objective, rel=1e-12)
    assert np.abs(flow.y.T - formula.logits(t)).max() < 1e-8
    assert formula.logits(problem.depth) == pytest.approx(XOR_LABELS, abs=1e-12)
    # The weights minimise the Hamiltonian within their bound.
    best = np.clip(
        -formula.costates(t) @ problem.features() / 2, -problem.weight_bound, problem.weight_bound
    )
    assert np.abs(best - formula.weights(t)).max() < 1e-10


@pytest.mark.parametrize(
    ("name", "saturates", "infeasible", "harder"),
    [
        ("slope", 0.77506, 0.68060, -1),
        ("leak", 1.31725, 2.63449, 1),
        ("depth", 0.41389, 0.37978, -1),
    ],
)
def test_where_the_regimes_change(name, saturates, infeasible, harder):
    def at(value):
        return closed_form(Problem(**{name: value}))

    step = 1e-5 * harder
    assert not at(saturates - step).breaks
    assert at(saturates + step).breaks and at(infeasible - step).breaks
    with pytest.raises(InfeasibleError, match="smallest weight bound"):
        at(infeasible + step)


@pytest.mark.parametrize(
    "problem", [Problem(slope=0.5), Problem(leak=0), Problem(leak=100, depth=100)]
)
def test_the_smallest_bound_is_just_enough(problem):
    needed = smallest_weight_bound(problem)
    formula = closed_form(replace(problem, weight_bound=needed))
    assert formula.logits(problem.depth) == pytest.approx(XOR_LABELS, abs=1e-9)
    with pytest.raises(InfeasibleError) as raised:
        closed_form(replace(problem, weight_bound=0.99 * needed))
    assert needed <= float(str(raised.value).split()[-1]) <= needed * 1.0001


@pytest.mark.parametrize(
    "name", ["slope", "leak", "depth", "weight_bound", "logit_bound", "input_bound"]
)
@pytest.mark.parametrize("value", [np.nan, -1, np.inf, "2"])
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=name.replace("_", " ")):
        Problem(**{name: value})


@pytest.mark.parametrize(
    "problem",
    [Problem(), Problem(leak=0), Problem(leak=2), Problem(0.5, 0.7, 8, logit_bound=1.01)],
    ids=["free", "no leak", "saturated", "contact"],
)
def test_the_formula_obeys_its_equations_beyond_both_ends(problem):
    formula, leak, depth = closed_form(problem), problem.leak, problem.depth
    assert formula.is_exact
    assert formula.weights(-2) == pytest.approx(formula.weights(0) * np.exp(-2 * leak))
    assert formula.weights(depth + 2) == pytest.approx(formula.weights(depth))
    for end, step in [(0, -2), (depth, 2)]:
        flow = solve_ivp(
            lambda s, h: problem.features() @ formula.weights(s) - leak * h,
            (end, end + step), formula.logits(end), "DOP853", rtol=1e-12, atol=1e-12,
        )  # fmt: skip
        assert formula.logits(end + step) == pytest.approx(flow.y[:, -1], abs=1e-9)
        grown = formula.costates(end) * np.exp(leak * step)
        assert formula.costates(end + step) == pytest.approx(grown)


@pytest.mark.parametrize("name", ["weights", "logits", "costates"])
@pytest.mark.parametrize("t", [np.nan, [0.1, np.inf]])
def test_the_formula_refuses_a_depth_that_is_not_finite(name, t):
    with pytest.raises(ValueError, match="must be finite"):
        getattr(closed_form(Problem()), name)(t)
