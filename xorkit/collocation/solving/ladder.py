"""The default solve: a ladder of tries. A guess may propose sizes; only a check accepts an answer.

1. The sizes guessed from the model, unless they are all near 1.
2. Ipopt's own scaling.
3. The sizes measured where an earlier try ended, even one that failed, for a few rounds.
4. If there is still no answer, the first try that was cut short, in full.

The ladder ends at the first answer that has converged, so a wrong guess costs only time.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from xorkit.collocation.ipopt import TIGHT, Options
from xorkit.collocation.rows import assign, clipped
from xorkit.collocation.solving.inference import NOISE
from xorkit.collocation.solving.runs import Ending
from xorkit.collocation.solving.sizes import Sizes, guess, measure
from xorkit.collocation.solving.tries import Bench, Try, Values
from xorkit.errors import SolveError

NEAR_ONE = (1e-3, 1e2)  # for sizes in this range, Ipopt's own scaling usually serves
NEAR_MISS = 5e4  # a guess that was no further off is mended before Ipopt's own scaling is tried
ROUNDS = 4  # of measured sizes. A round can correct a size by about a factor of a million.
SHORT_RUN = 300  # iterations. A try that needs more is hopeless, unless its sizes turn out to fit.
AGREEMENT = 1e-9  # two objectives agree if they differ by less than this share of their size
CLEARLY = 1e-6  # better by less than this share, an answer may only be using its allowance
EASING = 100  # by which to loosen the objective's tolerance, where round-off is in the way
ZOOM = 1e-8  # an answer of 0 is tried again at this share of its sizes, lest it be only small
_UNITS = (
    ". The units may be the cause: give each variable a first guess of the right size, "
    "or choose units in which the values are near 1"
)


def climb(bench: Bench, extra: Options) -> tuple[Try, bool]:
    """The try to load, and whether it has converged. The model's values are left anywhere."""
    ladder = _Ladder(bench, extra)
    for latest in ladder.rungs():
        if latest.run.ending is Ending.TIME_LIMIT or ladder.is_done():
            break
    converged = ladder.converged()
    answers = [t for t in ladder.tries if t.is_answer]
    if not answers:
        raise ladder.error()
    best = _best(answers + converged)
    return best, best in converged


class _Ladder:
    def __init__(self, bench: Bench, extra: Options) -> None:
        self.bench = bench
        self.options = {**TIGHT, **extra}
        self.start: Values = [(v, _first_guess(v)) for v in bench.program.variables]
        self.tries: list[Try] = []
        self.plain: Try | None = None
        self.may_run_long = "max_iter" not in extra  # a limit that is given holds for each try
        self.guessed = guess(bench.program)
        low, high = NEAR_ONE
        near_one = all(low <= size <= high for size in self.guessed.quantities)
        self.is_well_scaled = near_one and 1 / high <= self.guessed.objective <= high

    def rungs(self) -> Iterator[Try]:
        if not self.is_well_scaled:
            first = self.attempt(self.start, self.guessed)
            yield first
            if first.is_optimal and first.misfit <= NEAR_MISS:
                yield self.follow(first)
        self.plain = self.attempt(self.start, None)
        yield self.plain
        if self.is_well_scaled and self.plain.sizes is None:
            # To scale in its own way, Ipopt needs derivatives at the very start, even on a bound.
            yield self.attempt(self.start, self.guessed)
        for _ in range(ROUNDS):
            lead = self.lead()
            if lead is None:
                break
            yield self.follow(lead)
        first_sizes = None if self.is_well_scaled else self.guessed
        for early, sizes in [(self.tries[0], first_sizes), (self.plain, None)]:
            if self.was_cut_short(early) and not any(t.is_answer for t in self.tries):
                yield self.attempt_in_full(self.start, sizes)

    def follow(self, lead: Try) -> Try:
        """Try the sizes that were measured where it ended, and from there if that is any good."""
        assert lead.values is not None and lead.sizes is not None
        if _is_blank(lead):
            return self.attempt(*self.zoomed(lead.values, lead.sizes), lead)
        start = lead.values if lead.run.succeeded or lead.is_feasible else self.start
        sizes = lead.sizes
        if _met_round_off(lead):
            sizes = replace(sizes, objective=EASING * sizes.objective)
        return self.attempt(start, sizes, lead)

    def attempt(self, start: Values, sizes: Sizes | None, parent: Try | None = None) -> Try:
        """A short run, which is made again in full if it lacked only iterations."""
        found = self.bench.attempt(start, sizes, {"max_iter": SHORT_RUN, **self.options}, parent)
        if self.was_cut_short(found) and found.sizes_fit:
            return self.attempt_in_full(start, sizes, parent)
        self.tries.append(found)
        return found

    def attempt_in_full(self, start: Values, sizes: Sizes | None, parent: Try | None = None) -> Try:
        """This may happen once in a solve."""
        self.may_run_long = False
        self.tries.append(self.bench.attempt(start, sizes, self.options, parent))
        return self.tries[-1]

    def was_cut_short(self, found: Try) -> bool:
        return self.may_run_long and found.run.ending is Ending.ITERATION_LIMIT

    def zoomed(self, values: Values, sizes: Sizes) -> tuple[Values, Sizes]:
        """A start without the noise, and sizes that are far smaller wherever nothing sets them."""
        program = self.bench.program
        assign(values)
        for quantity, size in zip(program.quantities, sizes.quantities, strict=True):
            if quantity.largest() < NOISE * size:
                assign((v, 0.0) for v in quantity.free)
        start = [(v, v.value) for v in program.variables]
        return start, measure(program, replace(sizes, quantities=ZOOM * sizes.quantities))

    def open_leads(self) -> list[Try]:
        """The tries from whose sizes another might do better."""
        followed = [t.parent for t in self.tries]
        return [t for t in self.tries if t.sizes and t not in followed and not _is_dead_end(t)]

    def lead(self) -> Try | None:
        """The best that is near an optimum; else the latest that Ipopt liked; else the latest."""
        leads = self.open_leads()
        if stopped := [t for t in leads if _is_near_an_optimum(t)]:
            return _best(stopped)
        return max(reversed(leads), key=lambda t: t.run.succeeded, default=None)

    def converged(self) -> list[Try]:
        """The optimal tries whose sizes settled, or that agree with a parent or a child."""
        confirmed = [t for t in self.tries if t.is_settled]
        for child in self.tries:
            if child.parent and _agree(child.parent, child):
                confirmed += [child.parent, child]
        return [t for t in self.tries if t.is_optimal and t in confirmed]

    def is_done(self) -> bool:
        """Whether a try has converged, and none that is yet to be followed is clearly better."""
        converged = self.converged()
        rivals = [t for t in self.open_leads() if _is_near_an_optimum(t)]
        return bool(converged) and _best(rivals + converged) in converged

    def error(self) -> SolveError:
        last = self.tries[-1]
        if last.run.ending is Ending.TIME_LIMIT:
            return last.run.error()
        well_scaled = self.is_well_scaled and all(t.sizes_fit for t in self.tries if t.sizes)
        advice = "" if well_scaled else _UNITS
        infeasible = [t for t in self.tries if t.run.ending is Ending.INFEASIBLE]
        if len(infeasible) > 1 and not any(t.is_feasible for t in self.tries):
            return infeasible[-1].run.error(advice)
        failed = [t for t in self.tries if not t.run.succeeded and t not in infeasible]
        if failed:  # the most telling had sizes that fitted, or else none of ours
            return max(reversed(failed), key=lambda t: (t.sizes_fit, t is self.plain)).run.error(
                advice
            )
        return SolveError(f"the solver found no point that meets the constraints{_UNITS}")


def _first_guess(v: Any) -> float:
    """With no value, Ipopt starts a variable as near to 0 as its bounds allow."""
    return clipped(0, v) if v.value is None else float(v.value)


def _is_near_an_optimum(found: Try) -> bool:
    """Feasible, and no further to go, whatever Ipopt called it."""
    return found.is_answer or (found.is_feasible and found.is_settled)


def _is_blank(found: Try) -> bool:
    return found.run.succeeded and found.sizes is not None and found.sizes.is_blank


def _met_round_off(found: Try) -> bool:
    """Its own measured sizes fitted, and still it stopped short of the tolerance."""
    stopped_short = found.run.ending in (Ending.ACCEPTABLE, Ending.FAILED)
    return stopped_short and found.is_feasible and found.sizes_fit and found.parent is not None


def _is_dead_end(found: Try) -> bool:
    """With measured sizes that fitted, another try would end as this one did."""
    if found.parent is None or not found.sizes_fit or _is_blank(found):
        return False
    return not _met_round_off(found) or _met_round_off(found.parent)


def _agree(parent: Try, child: Try) -> bool:
    """Whether the child, run at the sizes of its parent's answer, found nothing better or worse."""
    if not (parent.is_answer and child.is_answer and parent.sizes and child.sizes):
        return False
    if parent.sizes.is_blank or child.sizes.is_blank:
        return parent.sizes.is_blank and child.sizes.is_blank
    size = max(parent.sizes.objective, child.sizes.objective)
    return abs(child.objective - parent.objective) <= AGREEMENT * size


def _best(answers: list[Try]) -> Try:
    """The latest, unless an earlier one is clearly better."""
    best = answers[-1]
    for answer in reversed(answers):
        size = max(t.sizes.objective for t in (best, answer) if t.sizes)
        if answer.objective < best.objective - CLEARLY * size:
            best = answer
    return best
