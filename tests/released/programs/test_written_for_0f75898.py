"""Ordinary programs that pass with 0f75898 on PYTHONPATH. Mend xorkit, never them."""

import pyomo.environ as pyo
import pytest
from pyomo.dae import ContinuousSet, DerivativeVar

from xorkit import control
from xorkit.collocation import Mesh, Statement, discretize, judge, rebuild, solve


def move(distance):
    """From rest to rest in a second, with the least ∫ u², which is 12 distance²."""
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, 1))
    m.x, m.u = pyo.Var([0, 1, 2], m.t, initialize=0), pyo.Var(m.t, initialize=0)
    m.dx = DerivativeVar(m.x, wrt=m.t)

    @m.Constraint([0, 1, 2], m.t)
    def dynamics(m, i, t):
        return m.dx[i, t] == [m.x[1, t], m.u[t], m.u[t] ** 2][i]

    m.x[:, 0].fix()
    m.x[0, 1].fix(distance)
    m.x[1, 1].fix()
    m.objective = pyo.Objective(expr=m.x[2, 1])
    discretize(m, Mesh("radau", 3, 3))
    return m


@pytest.mark.parametrize("distance", [1e-5, 1e4])
def test_a_model_in_its_own_units_with_a_callback(distance):
    m, steps = move(distance), []
    assert solve(m, callback=lambda *step: steps.append(step)).converged
    assert m.objective() / distance**2 == pytest.approx(12)
    assert steps[-1][1] / distance**2 == pytest.approx(12)
    assert m.u[0].value / distance == pytest.approx(6)  # filled in: Radau has no point there


@pytest.mark.parametrize(("distance", "passed"), [(2, True), (2.1, False)])
def test_judge_an_answer(distance, passed):
    solve(m := move(2))
    stated = Statement(
        start=[0, 0, 0],
        slope=lambda t, x, u, p: [x[1], u[0], u[0] ** 2],
        cost=lambda x, p: x[2],
        ends=lambda x, p: [x[0] - distance, x[1]],
    )
    findings = judge(stated, rebuild(m.x, m.t), rebuild(m.u, m.t), m.objective())
    assert findings.passed == passed and findings.miss < 1e-4


def test_logits_that_rest_on_their_bound():
    problem = control.Problem(slope=0.5, leak=0.7, depth=8, logit_bound=1.5)
    formula = control.closed_form(problem)
    _, report = control.train(problem, Mesh(elements=12, breaks=formula.breaks))
    assert formula.is_exact and formula.logits(formula.contact).max() == pytest.approx(1.5)
    assert report.verified and report.objective == pytest.approx(formula.objective, rel=1e-6)
    assert formula.objective == pytest.approx(99.72915844, abs=1e-7)
