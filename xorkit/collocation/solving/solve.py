"""`solve`: refuse what would be misread, run Ipopt, check the answer, and only then load it."""

from typing import Any

from pyomo.common.collections import ComponentSet

from xorkit.collocation.internals import Point
from xorkit.collocation.ipopt import Callback, Options, Verdict, find_ipopt
from xorkit.collocation.meshing.settings import Setting
from xorkit.collocation.rows import assign, kept
from xorkit.collocation.solving.doubts import require_kept, settle_doubts
from xorkit.collocation.solving.filling import fill, give_multipliers
from xorkit.collocation.solving.idle import idle_groups
from xorkit.collocation.solving.ladder import climb
from xorkit.collocation.solving.program import Program
from xorkit.collocation.solving.refusals import require_complete
from xorkit.collocation.solving.runs import Ending, Runner
from xorkit.collocation.solving.sizes import Sizes, measure
from xorkit.collocation.solving.tries import ALLOWANCE, Bench
from xorkit.collocation.structure import Incidence


def solve(
    model: Any,
    options: Options | None = None,
    *,
    extra: Options | None = None,
    callback: Callback = None,
) -> Verdict:
    """Solve a Pyomo model with Ipopt and load the solution, a local optimum, into it.

    By default it scales the model, checks the answer, and tries other scales if need be.
    `converged` then means that Ipopt called the answer optimal, and that its sizes settled or two
    tries agreed. `extra` lays Ipopt's options over each try.

    `options` replaces all that with one run, so {} means Ipopt's own settings, and `converged` is
    Ipopt's word alone: False at its looser "acceptable" level. No ipopt.opt is read.

    `callback(iteration, objective, violation)` follows each iteration. On failure this raises
    InfeasibleError or SolveError, and the model's values stay as they were.
    """
    find_ipopt()
    incidence = Incidence(model)
    require_complete(model, incidence)
    unimposed = settle_doubts(model, incidence)
    idle = idle_groups(model, incidence)
    idle_entries = ComponentSet(v for group in idle for v in group.entries)
    runner = Runner(model, callback)

    if options is None:
        program = Program(model, incidence, idle_entries)
        with kept([*program.variables, *idle_entries]):
            best, converged = climb(Bench(program, runner, idle, incidence), _named(extra))
        run = best.run
    else:
        run = runner.run(_named(options) | _named(extra))
        converged = run.ending is Ending.OPTIMAL
    if not run.succeeded or run.point is None:
        raise run.error()

    if unimposed:
        _require_within(unimposed, run.point, Program(model, incidence, idle_entries), idle_entries)
    run.point.load(model)
    give_multipliers(model, idle)
    fill(idle, incidence)
    return Verdict(converged, runner.iterations)


def _named(options: Options | None) -> dict[str, float | str]:
    """By Ipopt's own names: without Pyomo's prefix for a file's options, or AMPL's alias."""
    named = {name.removeprefix("OF_"): value for name, value in (options or {}).items()}
    if "maxit" in named:
        named.setdefault("max_iter", named.pop("maxit"))
    return named


def _require_within(bounds: list[Setting], point: Point, program: Program, idle: Any) -> None:
    """Hold the answer to the bounds that were set before `discretize`, and so not imposed."""
    with kept(program.variables):
        assign(point.values())
        sizes = measure(program, Sizes.ones(program))
        for bound in bounds:
            q = program.number.get(bound.given[0])
            if q is not None:
                require_kept(bound, ALLOWANCE * sizes.quantities[q], idle)
