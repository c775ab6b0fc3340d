"""Ordinary programs that pass with 4355d99 on PYTHONPATH. Mend xorkit, never them."""

import math

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.dae import ContinuousSet, DerivativeVar

from xorkit import blackbox, evolution
from xorkit.collocation import Mesh, discretize, rebuild, rebuild_costate, reintegrate, solve


def regulate(block):
    """Least ∫(x² + u²) with x' = u. From x = 1 it costs the tanh of the time allowed."""
    block.t = ContinuousSet(bounds=(0, 1))
    block.x, block.u, block.cost = (pyo.Var(block.t, initialize=0) for _ in range(3))
    block.dx, block.dcost = DerivativeVar(block.x), DerivativeVar(block.cost)
    block.move = pyo.Constraint(block.t, rule=lambda b, t: b.dx[t] == b.u[t])
    block.pay = pyo.Constraint(block.t, rule=lambda b, t: b.dcost[t] == b.x[t] ** 2 + b.u[t] ** 2)
    block.cost[0].fix()


@pytest.mark.filterwarnings("ignore::UserWarning")  # a later release may warn
def test_solve_again_from_each_new_state_with_the_control_at_rest():
    regulate(m := pyo.ConcreteModel())
    m.objective = pyo.Objective(expr=m.cost[1])
    m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    discretize(m, Mesh("radau", 5, 4))
    m.u[0].fix(0)
    for x in (1, 0, -3):
        m.x[0].fix(x)
        assert solve(m).converged and m.objective() == pytest.approx(x**2 * math.tanh(1), abs=1e-8)
    end = reintegrate(lambda t, x, u: u, -3, 1, rebuild(m.u, m.t))
    assert end == pytest.approx(-3 / math.cosh(1))
    costate = rebuild_costate(m.move, m.t)(0.5)
    assert costate == pytest.approx(-6 * math.sinh(0.5) / math.cosh(1), abs=1e-4)


def test_two_phases_in_blocks():
    m = pyo.ConcreteModel()
    m.phase = pyo.Block([1, 2], rule=lambda block, _: regulate(block))
    first, second = m.phase.values()
    first.x[0].fix(1)
    m.join = pyo.Constraint(expr=second.x[0] == first.x[1])
    m.objective = pyo.Objective(expr=first.cost[1] + second.cost[1])
    discretize(first, Mesh("legendre", 4, 4))
    discretize(second, Mesh("lobatto", 4, 5))
    assert solve(m).converged and m.objective() == pytest.approx(math.tanh(2), abs=1e-8)


def test_fit_a_rate_with_options_of_ones_own():
    seen = {t: 3 * math.exp(-0.7 * t) for t in (0, 0.5, 1, 2)}
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(initialize=list(seen))
    m.x, m.rate = pyo.Var(m.t, initialize=1), pyo.Var(bounds=(0, 5), initialize=2)
    m.dx = DerivativeVar(m.x)
    m.decay = pyo.Constraint(m.t, rule=lambda m, t: m.dx[t] == -m.rate * m.x[t])
    m.misfit = pyo.Objective(expr=sum((m.x[t] - x) ** 2 for t, x in seen.items()))
    discretize(m, Mesh("radau", 6, 4))
    assert solve(m, {"tol": 1e-10, "max_iter": 100}).converged
    assert [m.rate.value, m.x[0].value] == pytest.approx([0.7, 3])


def test_search_a_box():
    def bowl(x):
        return np.sum((x - [0.3, 40]) ** 2)

    results = blackbox.repeat(bowl, [(-1, 1), (0, 100)], runs=2, target=1e-8, budget=5000)
    assert blackbox.summarise(results).solved == 2
    assert results[0].x == pytest.approx([0.3, 40], abs=1e-4)


def test_prove_the_least_error():
    proof = evolution.certify(evolution.Network())
    assert proof.closed and [proof.lower, proof.upper] == pytest.approx([0.000216214] * 2, rel=1e-3)
