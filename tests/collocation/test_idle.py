"""Controls and outputs at the element ends where a scheme has no point. Values are closed forms."""

import math

import pyomo.environ as pyo
import pytest
from pyomo.dae import ContinuousSet, DerivativeVar

from xorkit import SolveError
from xorkit.collocation import Mesh, discretize, solve
from xorkit.collocation.solving.matching import Matching

pytestmark = pytest.mark.filterwarnings("error")
both_ways = pytest.mark.parametrize("options", [None, {"tol": 1e-11, "bound_relax_factor": 0}])
BEST = math.exp(-2) - (1 - math.exp(-4)) / 8


def best_u(t):
    return -math.exp(t - 2) / 2


def worst_miss(m):
    rows = m.component_data_objects(pyo.Constraint, active=True)
    return max(-min(row.lslack(), row.uslack()) for row in rows)


def add_output(m, name, formula, **settings):
    m.add_component(name, y := pyo.Var(m.clock, initialize=1, **settings))
    m.add_component(f"gives_{name}", pyo.Constraint(m.clock, rule=lambda m, t: y[t] == formula(t)))


@both_ways
@pytest.mark.parametrize("scheme", ["legendre", "radau"])
def test_a_control_is_filled_in_and_all_that_it_steers_follows(steering, scheme, options):
    m = steering()
    add_output(m, "power", lambda t: m.u[t] * m.x[t])
    add_output(m, "heat", lambda t: pyo.exp(m.power[t]))
    add_output(m, "square", lambda t: m.u[t] ** 2, bounds=(0, 9))
    discretize(m, Mesh(scheme, 4, 6))
    assert solve(m, options).converged and worst_miss(m) < 1e-10
    for t in m.clock:
        assert m.u[t].value == pytest.approx(best_u(t), abs=1e-7)
    assert all(row.active for row in m.motion.values()) and m.dual[m.motion[0]] == pytest.approx(0)


@pytest.mark.parametrize("output_first", [False, True])
def test_the_matching_reads_an_equation_as_a_modeller_would(output_first):
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, 1))
    m.x, m.free, m.bounded, m.y = pyo.Var(m.t), pyo.Var(), pyo.Var(bounds=(0, 1)), pyo.Var()
    m.dx = DerivativeVar(m.x)
    m.c = pyo.ConstraintList()
    for output, control, formula in [
        (m.dx[0], m.free, m.free),
        (m.y, m.bounded, m.bounded),
        (m.y, m.free, m.free**2),
    ]:
        unknowns = [output, control] if output_first else [control, output]
        (found,) = Matching(unknowns, [m.c.add(output == formula)]).controls
        assert found is control


def test_outputs_that_are_given_together(steering):
    m = steering()
    m.a, m.b = pyo.Var(m.clock, initialize=1), pyo.Var(m.clock, initialize=1)
    m.one = pyo.Constraint(m.clock, rule=lambda m, t: m.a[t] + m.b[t] == m.u[t])
    m.two = pyo.Constraint(m.clock, rule=lambda m, t: m.a[t] - 2 * m.b[t] == m.x[t])
    discretize(m, Mesh("radau", 4, 6))
    solve(m)
    assert m.b[0].value == pytest.approx((best_u(0) - 1) / 3, abs=1e-7) and worst_miss(m) < 1e-12


@both_ways
def test_a_chain_of_outputs_is_no_control(steering, options):
    m = steering()
    add_output(m, "z", lambda t: 3 * m.x[t] + 0 * m.u[t])
    add_output(m, "y", lambda t: m.z[t] / 3)
    m.objective.set_value(m.y[2] + m.cost[2])
    discretize(m, Mesh("legendre", 2, 4))
    solve(m, options)
    assert m.objective() == pytest.approx(BEST, abs=1e-6) and worst_miss(m) < 1e-10


def test_each_phase_is_filled_in_and_checked(steering):
    def two_phases():
        m = pyo.ConcreteModel()
        m.first, m.second = steering(), steering()
        for phase in (m.first, m.second):
            phase.objective.deactivate()
            discretize(phase, Mesh("legendre", 3, 6))
        m.total = pyo.Objective(expr=m.first.objective.expr + m.second.objective.expr)
        return m

    solve(m := two_phases())
    assert [m.first.u[0].value, m.second.u[2].value] == pytest.approx([best_u(0), best_u(2)], 1e-5)
    m = two_phases()
    m.total.set_value(m.total.expr + m.second.u[2] ** 2)
    with pytest.raises(ValueError, match=r"objective puts a condition on second.u\[2\]"):
        solve(m)


@pytest.mark.parametrize("as_row", [False, True])
def test_a_filled_in_control_keeps_within_its_limit(steering, as_row):
    """The polynomial of the last element passes the limit, which binds from t = 1.9."""
    m, limit = steering(), best_u(1.9)
    discretize(m, Mesh("legendre", 2, 4))
    if as_row:
        m.limit = pyo.Constraint(m.clock, rule=lambda m, t: m.u[t] >= limit)
    else:
        m.u.setlb(limit)
    solve(m)
    assert m.u[2].value == pytest.approx(limit, abs=1e-9) and worst_miss(m) < 1e-11


@both_ways
def test_where_no_filling_serves_ipopts_values_stay(steering, options):
    m = steering()
    m.limit = pyo.Constraint(m.clock, rule=lambda m, t: (3 if t == 0 else -5, m.u[t], 5))
    discretize(m, Mesh("radau", 4, 5))
    assert solve(m, options).converged and 3 < m.u[0].value < 5 and worst_miss(m) < 1e-10


@pytest.mark.parametrize("guess", [2, 0])
def test_an_output_that_has_no_value_near_the_polynomial(steering, guess):
    m = steering(skip=[0])
    add_output(m, "y", lambda t: pyo.log(m.u[t] + (5 if t else -1)))
    discretize(m, Mesh("radau", 4, 5))
    m.u[0] = guess
    if guess > 1:
        assert solve(m).converged and worst_miss(m) < 1e-10
    else:
        with pytest.raises(SolveError):
            solve(m)


def test_a_control_with_one_bound_is_not_pushed_away():
    """Spend a stock that earns interest, for the most ∫ log u. So u grows at that rate."""
    m = pyo.ConcreteModel()
    m.t = ContinuousSet(bounds=(0, 3))
    m.x, m.joy = pyo.Var(m.t, initialize=1), pyo.Var(m.t, initialize=0)
    m.u = pyo.Var(m.t, initialize=0.5, bounds=(1e-3, None))
    m.dx, m.djoy = DerivativeVar(m.x), DerivativeVar(m.joy)
    m.save = pyo.Constraint(m.t, rule=lambda m, t: m.dx[t] == 0.1 * m.x[t] - m.u[t])
    m.enjoy = pyo.Constraint(m.t, rule=lambda m, t: m.djoy[t] == pyo.log(m.u[t]))
    m.x[0].fix(1), m.x[3].fix(0.1), m.joy[0].fix(0)
    m.objective = pyo.Objective(expr=m.joy[3], sense=pyo.maximize)
    m.ipopt_zL_out = pyo.Suffix(direction=pyo.Suffix.IMPORT)
    discretize(m, Mesh("radau", 8, 3))
    verdict = solve(m)
    assert verdict.converged and verdict.iterations < 13 and m.ipopt_zL_out[m.u[0]] == 0
    assert m.u[0].value == pytest.approx((1 - 0.1 * math.exp(-0.3)) / 3, abs=1e-5)


@pytest.mark.parametrize(("scheme", "t"), [("radau", 0), ("legendre", 2)])
@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (lambda m, t: m.u[t].fix(0), r"fixed value of u\[\d\] has no effect"),
        (lambda m, t: m.dx[t].fix(0), r"fixed value of dx\[\d\] has no effect"),
        (lambda m, t: setattr(m, "rest", pyo.Constraint(expr=m.u[t] == 0)), r"u\[\d\] in rest"),
        (lambda m, t: setattr(m, "cap", pyo.Constraint(expr=m.u[t] + m.x[t] <= -3)), "in cap"),
    ],
)
def test_a_condition_that_moves_nothing_is_met_with_a_warning(
    steering, scheme, t, condition, words
):
    m = steering()
    discretize(m, Mesh(scheme, 3, 5))
    condition(m, t)
    with pytest.warns(UserWarning, match=words) as caught:
        assert solve(m).converged
    assert m.objective() == pytest.approx(BEST, abs=1e-8) and worst_miss(m) < 1e-10
    assert [warning.filename for warning in caught] == [__file__]


def test_a_condition_on_an_output_of_the_states_binds_and_gets_no_warning(steering):
    m = steering()
    add_output(m, "y", lambda t: 2 * m.x[t])
    discretize(m, Mesh("legendre", 3, 5))
    m.y[2].fix(1)
    solve(m)
    assert m.x[2].value == pytest.approx(0.5)


@pytest.mark.parametrize("through", ["itself", "its rate", "a reading"])
def test_an_objective_that_would_be_won_for_nothing_is_refused(steering, through):
    m = steering()
    discretize(m, Mesh("radau", 2, 3))
    m.w = pyo.Var()
    m.reading = pyo.Constraint(expr=m.w == (m.u[0] if through == "a reading" else m.x[2]))
    term = {"itself": m.u[0], "its rate": m.dx[0], "a reading": m.w}[through]
    m.objective.set_value(m.objective.expr + (term - 3) ** 2)
    with pytest.raises(ValueError, match=r"objective puts a condition on u\[0\]"):
        solve(m)


def test_an_objective_may_sum_a_control_over_every_time(steering):
    m = steering()
    discretize(m, Mesh("radau", 2, 3))
    m.objective.set_value(sum((m.u[t] - 1 - (t == 0)) ** 2 for t in m.clock))
    assert solve(m).converged and m.u[0].value == pytest.approx(2)
