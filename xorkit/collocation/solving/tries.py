"""One try: a run of Ipopt with proposed sizes, and a check of where it ended."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xorkit.collocation.ipopt import Options
from xorkit.collocation.rows import assign, miss, outside, total
from xorkit.collocation.solving.filling import fill, set_aside
from xorkit.collocation.solving.idle import Idle
from xorkit.collocation.solving.program import Program
from xorkit.collocation.solving.runs import Ending, Factors, Run, Runner
from xorkit.collocation.solving.sizes import Sizes, measure
from xorkit.collocation.structure import Incidence

ALLOWANCE = 1e-7  # no answer is loaded that breaks a row or a bound by more of its size
# Sizes have settled if they are within this factor of those that were used. The tolerance that
# the answer really met is then at most so many times the one that was asked for.
SETTLED = 300
IPOPT_INFINITY = 1e19  # from here up Ipopt drops a bound, before it scales
HEADROOM = 1e6  # so its infinity is kept this far above the largest size
Values = list[tuple[Any, float | None]]


@dataclass(frozen=True, eq=False)
class Try:
    run: Run
    parent: "Try | None"  # the try at whose end its sizes were measured
    values: Values | None = None  # these are None if Ipopt reached no point
    sizes: Sizes | None = None
    objective: float = np.nan  # to be minimised, without its constant terms
    is_feasible: bool = False
    misfit: float = np.inf  # the largest factor between a size that was used and the one found
    is_settled: bool = False

    @property
    def sizes_fit(self) -> bool:
        return self.misfit <= SETTLED

    @property
    def is_answer(self) -> bool:
        return self.run.succeeded and self.is_feasible

    @property
    def is_optimal(self) -> bool:
        return self.run.ending is Ending.OPTIMAL and self.is_feasible


@dataclass(frozen=True, eq=False)
class Bench:
    """What every try on one model needs."""

    program: Program
    runner: Runner
    idle: list[Idle]
    incidence: Incidence

    def attempt(
        self, start: Values, sizes: Sizes | None, options: Options, parent: Try | None = None
    ) -> Try:
        """With no sizes, Ipopt scales the model in its own way."""
        assign(start)
        tolerance = max(float(options["tol"]), float(options["bound_relax_factor"]))
        scaling = _in_units(sizes, tolerance) if sizes else {}
        # From the modeller's own start, change as little as may be: it can decide the optimum.
        with set_aside([group for group in self.idle if parent or group.may_run_away]):
            run = self.runner.run({**scaling, **options}, self._factors(sizes) if sizes else None)
        if run.point is None:
            return Try(run, parent)
        assign(run.point.values())
        if not np.isfinite(self.program.largest()).all():
            return Try(run, parent)
        used = sizes or replace(Sizes.ones(self.program), objective=1 / run.objective_factor)
        return self._check(run, parent, used, tolerance)

    def _check(self, run: Run, parent: Try | None, used: Sizes, tolerance: float) -> Try:
        """Complete the point that the model holds, measure it, and compare."""
        is_complete = fill(self.idle, self.incidence)
        found = measure(self.program, used)
        worst = self._worst_miss(found, run) if is_complete else np.inf
        # Ipopt's tests are the looser, the more the objective has shrunk or a quantity has grown.
        growth = found.quantities / used.quantities
        looseness = max(used.objective / found.objective, growth.max(initial=1))
        # It loosens them too where the multipliers are large, so read what it really reached.
        is_accurate = max(worst, run.optimality) <= SETTLED * tolerance
        objective = self.program.objective
        return Try(
            run,
            parent,
            values=[(v, v.value) for v in self.program.variables],
            sizes=found,
            objective=self.runner.sign * total(objective.free_terms) if objective else 0.0,
            is_feasible=worst <= max(ALLOWANCE, tolerance),
            misfit=max(looseness, 1 / growth.min(initial=1)),
            is_settled=looseness <= SETTLED and is_accurate and not found.is_blank,
        )

    def _factors(self, sizes: Sizes) -> Factors:
        factors = []
        for quantity, size in zip(self.program.quantities, sizes.quantities.tolist(), strict=True):
            factors += [(v, 1 / size) for v in quantity.free]
        for family, size in zip(self.program.families, sizes.rows.tolist(), strict=True):
            factors += [(row, 1 / size) for row in family.rows]
        if self.program.objective:
            factors.append((self.program.objective.rows[0], 1 / sizes.objective))
        return factors

    def _worst_miss(self, sizes: Sizes, run: Run) -> float:
        """The most by which any row or bound is broken, as a share of its size."""
        worst = 0.0
        for family, size in zip(self.program.families, sizes.rows, strict=True):
            misses = [miss(row) for row in family.rows]
            if run.succeeded:  # Pyomo fails on rows that Ipopt can evaluate, as in an Expr_if
                misses = [found for found in misses if np.isfinite(found)]
            worst = max(worst, max(misses, default=0) / size)
        for quantity, size in zip(self.program.quantities, sizes.quantities, strict=True):
            for v in quantity.free if quantity.is_bounded else ():
                if v.value is not None:
                    worst = max(worst, outside(v.value, *v.bounds) / size)
        return worst


def _in_units(sizes: Sizes, tolerance: float) -> dict[str, float | str]:
    """Ipopt applies these options to the unscaled problem, where they would depend on the units."""
    largest_row = sizes.rows.max(initial=0) or 1.0
    largest = max(sizes.quantities.max(initial=0), largest_row)
    infinity = float(max(IPOPT_INFINITY, HEADROOM * largest))
    lifted = ["dual_inf_tol", "compl_inf_tol"]
    lifted += [f"acceptable_{name}" for name in [*lifted, "constr_viol_tol"]]
    return {
        "nlp_scaling_method": "user-scaling",
        **dict.fromkeys(lifted, 1e100),
        # This one cannot be lifted: it decides whether a square problem is called infeasible.
        "constr_viol_tol": float(max(ALLOWANCE, tolerance) * largest_row),
        "nlp_upper_bound_inf": infinity,
        "nlp_lower_bound_inf": -infinity,
        "diverging_iterates_tol": 10 * infinity,
    }
