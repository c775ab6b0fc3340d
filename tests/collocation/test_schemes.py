import numpy as np
import pyomo.environ as pyo
import pytest
from pyomo.dae import ContinuousSet, DerivativeVar

from xorkit import InfeasibleError, MissingSolverError, SolveError
from xorkit.collocation import Mesh, discretize, rebuild, solve


def decay(depth=1.0):
    """ẋ = −x from 1 and from 2, with depth as the first index."""
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, depth))
    m.x = pyo.Var(m.t, [1, 2], initialize=lambda m, t, i: i)
    m.dx = DerivativeVar(m.x)
    m.ode = pyo.Constraint(m.t, [1, 2], rule=lambda m, t, i: m.dx[t, i] == -m.x[t, i])
    m.x[0, :].fix()
    m.objective = pyo.Objective(expr=0)
    return m


@pytest.mark.parametrize("scheme", ["legendre", "radau", "lobatto"])
@pytest.mark.parametrize(("elements", "breaks"), [(7, ()), (3, (0.1234567, 0.5, 0.7 - 1e-9))])
@pytest.mark.filterwarnings("ignore:the break at")
def test_solves_an_ode_between_the_points_too(scheme, elements, breaks):
    m = decay(0.7)
    discretize(m, Mesh(scheme, elements, 6, breaks))
    solve(m)
    t, x = np.linspace(0, 0.7, 57), rebuild(m.x, m.t)
    assert np.abs(x(t) - np.outer(np.exp(-t), [1, 2])).max() < 1e-8
    assert len(x.ends) == elements + 1 + len(breaks[:2])  # the last break is too near an end


def test_lobatto_is_a_pyomo_transformation_and_three_points_give_the_pade_approximant():
    m = decay()
    pyo.TransformationFactory("xorkit.lobatto").apply_to(m, nfe=1, ncp=3)
    solve(m)
    assert m.x[1, 1].value == pytest.approx(7 / 19, abs=1e-13)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"points": 9}, "loses digits"),
        ({"scheme": "radau", "points": 16}, "loses digits"),
        ({"scheme": "lobatto", "points": 1}, "from 2 to 20"),
        ({"elements": 10**6}, "elements"),
        ({"elements": 2.5}, "whole number"),
        ({"scheme": "euler"}, "scheme must be"),
        ({"breaks": None}, "breaks must be"),
        ({"breaks": [[0.1, 0.2]]}, "breaks must be"),
    ],
)
def test_bad_meshes_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Mesh(**settings)


def test_breaks_may_be_a_number_or_any_collection():
    same = [0.5, [0.5], np.array([0.5]), (t for t in [0.5])]
    assert {Mesh(breaks=breaks) for breaks in same} == {Mesh(breaks=(0.5,))}
    with pytest.raises(ValueError, match="must be a Mesh"):
        discretize(decay(), 8)


def test_a_break_that_is_dropped_gets_a_warning_unless_it_is_a_twin(recwarn):
    discretize(decay(), Mesh(elements=2, breaks=(0.3, 0.1 + 0.2, 1, 0.500001)))
    assert not recwarn
    with pytest.warns(UserWarning, match="break at 0.30001 is dropped.*smaller unit of time"):
        discretize(decay(), Mesh(elements=2, breaks=(0.3, 0.30001)))


def test_points_that_pyomo_would_merge_are_refused():
    with pytest.raises(ValueError, match="six decimals"):
        discretize(decay(0.01), Mesh(elements=256, points=8))


def test_a_model_is_discretized_once_but_can_be_solved_twice():
    m = decay()
    discretize(m, Mesh(elements=2))
    assert solve(m).converged and solve(m).converged
    with pytest.raises(ValueError, match="already discretized"):
        discretize(m, Mesh())


def test_a_failed_solve_raises_and_loads_nothing(capfd):
    m = decay()
    discretize(m, Mesh(elements=2))
    with pytest.raises(SolveError, match="Iterations"):
        solve(m, {"max_iter": 0})
    with pytest.raises(SolveError, match="abnormally.*no_such_option"):
        solve(m, {"no_such_option": 1})
    m.x[1, 1].setlb(0.9)
    with pytest.raises(InfeasibleError, match="local"):
        solve(m)
    assert m.x[1, 2].value == 2
    assert capfd.readouterr().out == ""


def test_ipopt_is_found_without_activation(monkeypatch):
    monkeypatch.setenv("PATH", "")
    m = decay()
    discretize(m, Mesh(elements=1))
    assert solve(m).converged


def test_a_missing_ipopt_says_how_to_install_it(no_ipopt):
    with pytest.raises(MissingSolverError, match="conda install -c conda-forge ipopt"):
        solve(decay())
