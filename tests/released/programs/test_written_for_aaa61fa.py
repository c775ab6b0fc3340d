"""Ordinary programs that pass with aaa61fa on PYTHONPATH. Mend xorkit, never them."""

import math

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.dae import ContinuousSet, DerivativeVar
from scipy.integrate import odeint

from xorkit import control, data, evolution
from xorkit.collocation import Mesh, discretize, rebuild, solve
from xorkit.flow import FlowClassifier


def test_train_and_read_the_report():
    solution, report = control.train(control.Problem(leak=0.5), Mesh("radau", 8, 4))
    assert report.objective == pytest.approx(5.239647335, abs=1e-8) and report.accuracy == 1
    assert solution.logits([1])[0] == pytest.approx(data.XOR_LABELS, abs=1e-8)


def test_play_the_closed_form_through_odeint():
    problem = control.Problem(leak=2)
    formula = control.closed_form(problem)

    def slope(h, t):
        return problem.features() @ formula.weights(t) - problem.leak * h

    assert odeint(slope, np.zeros(4), [0, 1])[1] == pytest.approx(data.XOR_LABELS, abs=1e-5)
    assert formula.is_exact and formula.objective == pytest.approx(14.0337396)


@pytest.mark.filterwarnings("ignore::UserWarning")  # a later release may warn
def test_a_tank_with_a_safety_bound_and_a_chain_of_outputs():
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, 2))
    m.level, m.pressure, m.outflow = (pyo.Var(m.t, initialize=4) for _ in range(3))
    m.rise = DerivativeVar(m.level)
    m.weigh = pyo.Constraint(m.t, rule=lambda m, t: m.pressure[t] == 9 * m.level[t])
    m.leak = pyo.Constraint(m.t, rule=lambda m, t: m.outflow[t] == pyo.sqrt(m.pressure[t]) / 3)
    m.drain = pyo.Constraint(m.t, rule=lambda m, t: m.rise[t] == -m.outflow[t])
    m.level.setlb(0)
    m.level[0].fix()
    m.objective = pyo.Objective(expr=0)
    discretize(m, Mesh("legendre", 3, 3))
    assert solve(m).converged
    # The level is (2 − t/2)².
    assert rebuild(m.level, m.t)([0.5, 2]) == pytest.approx([3.0625, 1])
    assert [m.outflow[0].value, m.outflow[2].value] == pytest.approx([2, 1])


def test_a_program_without_time_and_its_duals():
    """The cheapest can that holds 2π has a radius of 1."""
    m = pyo.ConcreteModel()
    m.radius, m.height = (pyo.Var(bounds=(0, None), initialize=3) for _ in range(2))
    m.volume = pyo.Constraint(expr=math.pi * m.radius**2 * m.height >= 2 * math.pi)
    m.area = pyo.Objective(expr=2 * math.pi * m.radius * (m.radius + m.height))
    m.dual = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    assert solve(m).converged
    assert [m.radius.value, m.height.value, m.dual[m.volume]] == pytest.approx([1, 2, 2])


def test_evolve_save_and_load(tmp_path):
    run = evolution.search(strategy="gradient", seed=3)
    evolution.save_trace(run, tmp_path / "run.json")
    loaded = evolution.load_trace(tmp_path / "run.json")
    assert loaded.solved and loaded.error == run.error
    assert evolution.least_error() == pytest.approx(0.000216214, abs=1e-9)


def test_classify_a_file(tmp_path):
    rows = ["0.125,0.250,no", "0.125,100,yes", "1.125,0.250,yes", "1.125,100,no"]
    (tmp_path / "xor.csv").write_text("\n".join(["a,b,answer", *rows]))
    points, labels, *_ = data.read_points(tmp_path / "xor.csv")
    assert points[-1].tolist() == [1.125, 100]
    assert FlowClassifier().fit(points, labels).score(points, labels) == 1
