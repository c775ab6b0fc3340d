"""Chapter 14 with other parameters, and its cells on a problem of the reader's."""

import re
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pyomo.environ as pyo
import pytest
from chapters import load, read
from pyomo.dae import ContinuousSet, DerivativeVar

from xorkit.collocation import Findings, Mesh, Statement, discretize


@pytest.fixture(scope="module")
def routine():
    return load(14, "trial")


def test_the_chapter_follows_its_parameters(changed):
    """Here the first exercise moves the torque's kinks away from the short elements."""
    shown = changed(14, elements=16, wall=0.07, torque=0.45, damping=0.12, T=20.0, seed=2)
    assert float(re.search(r"J = (\S+), doubt", shown)[1]) == pytest.approx(4 / 0.63, rel=1e-4)
    assert "after a shake -1.711" in shown and "Skipped, as" in shown


@pytest.mark.parametrize(("waste", "strips"), [(0.5, 1), (0.6, 2)])
def test_the_worst_start_is_drawn_only_if_it_ended_elsewhere(routine, monkeypatch, waste, strips):
    (cell,) = (cell for cell in read(14).cells if "def draw_strip" in cell.source)
    starts = [routine["solved"](reactor(Mesh("radau", 2, 4), w)) for w in (0.5, waste)]
    costs = {n: m.objective() for n, m in enumerate(starts)}
    names = routine | {"plt": plt, "T": 1, "starts": starts, "costs": costs, "best": starts[0]}
    monkeypatch.setattr(plt, "show", plt.close)
    exec(cell.source, names)
    assert len(names["figure"].axes) == strips


def estimated(routine, build, stated, elements):
    models = routine["refine"](build, stated, elements)
    assert models[-1].found.passed
    return routine["estimate"](build, models)


# The corners of the ranges, walls between, and walls whose kinks nearly meet an element's end.
@pytest.mark.parametrize(
    ("wall", "elements"),
    [
        *[(wall, elements) for wall in (0.05, 0.16) for elements in (16, 40)],
        *[(0.07, 36), (0.08, 23), (0.12, 20)],
        *[(0.1, 30), (0.09809, 34), (0.14826, 36)],
    ],
)
def test_the_doubt_holds_and_still_says_something(routine, wall, elements):
    routine["wall"] = wall
    J, doubt = estimated(routine, routine["bounce"], routine["mass"], elements)
    assert abs(J - 4 / (9 * wall)) < doubt < 2e-3 * J


def shopping(mesh, price, span=10):
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, span))
    m.x = pyo.Var(range(2), m.t, initialize=0)
    m.u = pyo.Var(range(1), m.t, initialize=0)
    m.dx = DerivativeVar(m.x)

    @m.Constraint(range(2), m.t)
    def dynamics(m, i, t):
        return m.dx[i, t] == market(price).slope(t, None, [m.u[0, t]], None)[i]

    m.objective = pyo.Objective(expr=m.x[1, span])
    discretize(m, mesh)
    for index in (0, 0), (1, 0), (0, span):
        m.x[index].fix(0)
    return m


def market(price):
    def slope(t, x, u, p):
        return [u[0], u[0] ** 2 / 2 + price(t) * u[0]]

    return Statement([0, 0], slope, lambda x, p: x[1], ends=lambda x, p: [x[0]])


# A step at an element's end, spelt both ways; one inside an element; and one that comes to lie just
# past an end, where neither the judge nor a halved mesh sees it.
@pytest.mark.parametrize(
    ("rise", "after", "elements"),
    [
        (3, np.greater, 20),
        (3, np.greater_equal, 20),
        (3.14, np.greater, 20),
        (0.525, np.greater, 36),
    ],
)
def test_the_doubt_holds_on_a_price_with_a_step(routine, rise, after, elements):
    def price(t):
        return float(after(t, rise))

    J, doubt = estimated(routine, partial(shopping, price=price), market(price), elements)
    assert abs(J + rise * (10 - rise) / 20) < doubt < 0.01


def test_refining_says_when_an_element_is_too_narrow_to_cut(routine, capsys):
    def price(t):
        return 1 + float(t > 0.00314)

    models = routine["refine"](partial(shopping, price=price, span=0.01), market(price), 20)
    assert "too narrow to cut" in capsys.readouterr().out and not models[-1].found.passed


@pytest.mark.parametrize(
    ("rounds", "words"),
    [
        ([(20, 0.1), (22, 0.1), (24, 0.1), (26, 0.1)], None),
        ([(20, 0.1), (22, 0.15), (24, 0.1), (26, 0.1), (28, 0.1)], "A figure stays"),
        ([(20, 0.1), (32, 0.1), (64, 0.1)], "A figure stays"),
        ([(8, 0.1), (24, 0.1)], None),
        ([(20, np.nan), (22, np.nan), (60, np.nan)], "A figure stays"),
        ([(20, np.nan), (22, np.nan), (60, 0.1)], None),
        ([(20, 0.1), (22, 0.1), (24, 0.5), (26, 0.3), (28, 0.1)], None),
        ([(120, 0.1), (360, 0.01)], "Over 300"),
    ],
)
def test_refining_goes_on_only_while_the_figures_fall(routine, rounds, words):
    models = [reactor(Mesh("radau", 1, 1, np.linspace(0, 1, n + 1))) for n, _ in rounds]
    for m, (elements, miss) in zip(models, rounds, strict=True):
        m.found = Findings(miss, 0, 0, 0, 0, (), (0.0,) * elements)
    obstacle = routine["obstacle"](models)
    assert words in obstacle if words else obstacle is None


def test_a_wall_out_of_range_gets_a_sentence():
    with pytest.raises(AssertionError, match="Keep the wall from 0.05 to 0.16"):
        load(14, "trial", wall=0.2)


def reactor(mesh, waste=0.5):
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, 1))
    m.x = pyo.Var(range(2), m.t, initialize=0.5)
    m.u = pyo.Var(range(1), m.t, bounds=(0, 5), initialize=1)
    m.dx = DerivativeVar(m.x)

    @m.Constraint(range(2), m.t)
    def dynamics(m, i, t):
        u = m.u[0, t]
        return m.dx[i, t] == m.x[0, t] * [-u - waste * u**2, u][i]

    m.objective = pyo.Objective(expr=-m.x[1, 1])
    discretize(m, mesh)
    m.x[0, 0].fix(1)
    m.x[1, 0].fix(0)
    return m


REACTOR = Statement(
    [1, 0],
    lambda t, x, u, p: [-(u[0] + u[0] ** 2 / 2) * x[0], u[0] * x[0]],
    lambda x, p: -x[1],
    bounds=[(0, 5)],
)


def test_the_routine_solves_the_chapters_last_problem(routine):
    """The batch reactor's greatest yield is 0.573545."""
    J, doubt = estimated(routine, reactor, REACTOR, 20)
    assert abs(J + 0.573545) < 1e-6 and doubt < 2e-4


def test_refining_stops_at_a_slip_and_says_so(routine, capsys):
    models = routine["refine"](partial(reactor, waste=0.505), REACTOR, 20)
    assert models[-1].found.miss > 1e-3 and len(models) <= 3
    assert "A figure stays" in capsys.readouterr().out
