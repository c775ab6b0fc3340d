"""Styles of model that the book does not use. Every expected value is a closed form."""

import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.dae import ContinuousSet, DerivativeVar, Integral, Simulator

from xorkit.collocation import Mesh, discretize, rebuild, rebuild_costate, solve

every_scheme = pytest.mark.parametrize("scheme", ["legendre", "radau", "lobatto"])
BEST = np.exp(-2) - (1 - np.exp(-4)) / 8
T = np.linspace(0, 2, 41)
LOBATTO = pyo.TransformationFactory("xorkit.lobatto")


def optimum(m, mesh, **settings):
    discretize(m, mesh, **settings)
    solve(m)
    return pyo.value(m.objective)


@every_scheme
@pytest.mark.parametrize("flip", [1, -3])
def test_states_controls_and_costates_however_the_equation_is_written(steering, scheme, flip):
    m = steering(flip=flip)
    assert optimum(m, Mesh(scheme, 6, 6)) == pytest.approx(BEST, abs=1e-10)
    p = np.exp(T - 2)
    assert rebuild(m.u, m.clock)(T) == pytest.approx(-p / 2, abs=1e-6)
    x = np.exp(-T) - np.exp(-2) * np.sinh(T) / 2
    assert rebuild(m.x, m.clock)(T) == pytest.approx(x, abs=1e-7)
    assert rebuild_costate(m.motion, m.clock)(T) == pytest.approx(p, abs=1e-6)
    assert rebuild_costate(m.x, m.clock)(T) == pytest.approx(p, abs=1e-6)
    assert rebuild_costate(m.cost, m.clock)(T) == pytest.approx(1, abs=1e-8)


def test_a_maximum_has_the_costate_of_its_own_objective(steering):
    m = steering()
    m.objective.set_value(-m.objective.expr)
    m.objective.sense = pyo.maximize
    optimum(m, Mesh("radau", 6, 6))
    assert rebuild_costate(m.x, m.clock)(T) == pytest.approx(-np.exp(T - 2), abs=1e-6)


def test_what_cannot_be_rebuilt(steering):
    m = steering()
    m.unused = pyo.Var(m.clock)
    discretize(m, Mesh("radau", 2, 3))
    with pytest.raises(ValueError, match="dual"):
        rebuild_costate(m.x, m.clock)
    solve(m)
    assert rebuild(m.u, m.clock, control=False).coefficients.shape == (2, 4)
    assert rebuild(m.x, m.clock, control=True).coefficients.shape == (2, 3)
    with pytest.raises(ValueError, match="unused lacks a value"):
        rebuild(m.unused, m.clock)
    with pytest.raises(ValueError, match="neither a state"):
        rebuild_costate(m.u, m.clock)
    x = rebuild(m.x, m.clock)
    assert x(2 + 1e-15) == x(2)
    for t in (-1e-6, 2.001, np.nan):
        with pytest.raises(ValueError, match="outside"):
            x([1, t])


@pytest.mark.parametrize(
    ("scheme", "skip", "refused"),
    [("legendre", [0, 2], False), ("radau", [0], False), ("radau", [2], True),
     ("lobatto", [0], True), ("lobatto", [2], True), ("lobatto", [1], True)],
)  # fmt: skip
def test_dynamics_may_skip_only_what_is_not_collocated(steering, scheme, skip, refused):
    if refused:
        with pytest.raises(ValueError, match="motion"):
            optimum(steering(skip=skip), Mesh(scheme, 4, 5))
    else:
        assert optimum(steering(skip=skip), Mesh(scheme, 4, 5)) == pytest.approx(BEST, abs=1e-8)


@pytest.mark.parametrize(("name", "refused"), [("u", True), ("x", False)])
def test_lobatto_needs_a_limit_on_a_control_at_the_start_too(steering, name, refused):
    m = steering()
    m.limit = pyo.Constraint(m.clock, rule=lambda m, t: m.component(name)[t] <= 5)
    discretize(m, Mesh("lobatto", 4, 5))
    m.limit[0].deactivate()
    if refused:
        with pytest.raises(ValueError, match="limit skips"):
            solve(m)
    else:
        assert solve(m).converged


def test_models_that_ipopt_would_misread(steering):
    with pytest.raises(ValueError, match="discretize"):
        solve(steering())
    m = steering(skip=[])
    m.del_component(m.motion)
    m.listed = pyo.ConstraintList()
    for t in m.clock:
        m.listed.add(m.dx[t] == m.u[t] - m.x[t])
    with pytest.raises(ValueError, match="listed leaves dx"):
        optimum(m, Mesh("radau", 3, 2))
    m = steering()
    m.u.domain = pyo.Integers
    with pytest.raises(ValueError, match="discrete"):
        optimum(m, Mesh("radau", 3, 2))
    m = steering()
    m.other = pyo.Objective(expr=m.x[2])
    with pytest.raises(ValueError, match="several"):
        optimum(m, Mesh("radau", 3, 2))


@every_scheme
@pytest.mark.parametrize("time", [0.666667, 2 / 3, 2 / 3 + 1e-13, 0.6667, 0.7])
@pytest.mark.filterwarnings("ignore:the break at")
def test_a_given_time_stays_however_near_an_element_end(steering, scheme, time):
    m = steering(times=[0, time, 2])
    assert optimum(m, Mesh(scheme, 3, 6, breaks=(0.66667,))) == pytest.approx(BEST, abs=1e-9)
    assert time in rebuild(m.x, m.clock).ends


def test_given_times_that_would_merge_are_refused(steering):
    with pytest.raises(ValueError, match="six decimals"):
        discretize(steering(times=[0, 1, 1.000001, 2]), Mesh())


@pytest.mark.parametrize("scheme", ["legendre", "radau"])
def test_a_control_that_is_constant_on_each_element(steering, scheme):
    m = steering()
    optimum(m, Mesh(scheme, 2, 6), constant=m.u)
    mean_costates = np.diff(np.exp([-2, -1, 0]))
    assert rebuild(m.u, m.clock)([0, 0.9, 1.1, 2]) == pytest.approx(-mean_costates.repeat(2) / 2)


def test_what_cannot_be_constant(steering):
    m = steering()
    with pytest.raises(ValueError, match="share their ends"):
        discretize(m, Mesh("lobatto"), constant=[m.u])
    with pytest.raises(ValueError, match="no control"):
        discretize(m, Mesh("radau"), constant=[m.x])
    assert len(m.clock) == 2


@every_scheme
def test_a_second_derivative_is_refused(steering, scheme):
    m = steering()
    m.bend = DerivativeVar(m.x, wrt=(m.clock, m.clock))
    with pytest.raises(ValueError, match="bend is a second derivative"):
        discretize(m, Mesh(scheme))


@every_scheme
def test_an_indexed_integral_in_a_constraint_sees_every_point(steering, scheme):
    m = steering()
    m.power, m.total = pyo.RangeSet(1, 2), pyo.Var()
    m.area = Integral(m.power, m.clock, wrt=m.clock, rule=lambda m, n, t: t**n)
    m.uses = pyo.Constraint(expr=m.total == m.area[2])
    with pytest.warns(UserWarning, match="area is the trapezoid rule"):
        optimum(m, Mesh(scheme, 8, 4))
    assert m.total.value == pytest.approx(8 / 3, abs=3e-3)


def test_lobatto_behaves_as_pyomos_transformation(steering):
    original = steering()
    original.del_component(original.motion)
    original.motion = pyo.Constraint(original.clock, rule=lambda m, t: m.dx[t] == m.u[t] - m.x[t])
    m = LOBATTO.create_using(original, wrt=original.clock)
    solve(m)
    assert (len(original.clock), len(m.clock)) == (2, 21)
    assert pyo.value(m.objective) == pytest.approx(BEST, abs=1e-5)
    assert len(Simulator(m, package="scipy").get_variable_order()) == 2
    with pytest.raises(ValueError, match="already"):
        LOBATTO.apply_to(m)


@every_scheme
@pytest.mark.parametrize("time_first", [False, True])
def test_the_heat_equation_with_differences_in_space(scheme, time_first):
    m = pyo.ConcreteModel()
    m.time, m.z = ContinuousSet(bounds=(0, 1)), ContinuousSet(bounds=(0, 3))
    m.u = pyo.Var(m.z, m.time, initialize=0)
    m.rate, m.bend = DerivativeVar(m.u, wrt=m.time), DerivativeVar(m.u, wrt=(m.z, m.z))

    @m.Constraint(m.z, m.time)
    def heat(m, z, t):
        return m.rate[z, t] == (m.bend[z, t] if 0 < z < 3 else 0)

    m.start = pyo.Constraint(m.z, rule=lambda m, z: m.u[z, 0] == np.sin(np.pi * z / 3))
    m.objective = pyo.Objective(expr=0)
    steps = [
        lambda: discretize(m, Mesh(scheme, 3, 5), wrt=m.time),
        lambda: pyo.TransformationFactory("dae.finite_difference").apply_to(
            m, wrt=m.z, nfe=3, scheme="CENTRAL"
        ),
    ]
    for step in steps if time_first else steps[::-1]:
        step()
    solve(m)
    # On that grid the sine is an eigenvector, of eigenvalue −1.
    assert rebuild(m.u, m.time)(0.5)[1] == pytest.approx(np.exp(-0.5) * 0.75**0.5, abs=1e-7)


@every_scheme
def test_a_block_with_an_index_of_pairs(scheme):
    m = pyo.ConcreteModel()
    m.pairs, m.part = pyo.Set(initialize=[("a", 1), ("b", 2)]), pyo.Block()
    t = m.part.t = ContinuousSet(bounds=(5, 6))
    m.part.x = pyo.Var(m.pairs, t, initialize=1)
    m.part.dx = DerivativeVar(m.part.x, wrt=t)
    m.part.ode = pyo.Constraint(
        m.pairs, t, rule=lambda b, a, n, s: b.dx[a, n, s] == n * b.x[a, n, s]
    )
    m.part.x[:, :, 5].fix()
    m.objective = pyo.Objective(expr=0)
    optimum(m, Mesh(scheme, 4, 6))
    assert rebuild(m.part.x, t)(5.6) == pytest.approx(np.exp([0.6, 1.2]), abs=1e-6)
