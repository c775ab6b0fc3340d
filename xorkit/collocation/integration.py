"""The true trajectory under a solver's controls, by an integrator that knows nothing of it.

The integrator's absolute tolerance has units, so each state needs a size. The start proposes the
sizes, and the trajectory checks them: if a state stayed far smaller, we integrate again.
"""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from xorkit.arrays import Array
from xorkit.collocation.polynomials import Piecewise, within
from xorkit.errors import SolveError, require_number

# A size may be this much too large. That costs three digits at worst, and saves most second passes.
LEEWAY = 1000
# An interval of so few floats is round-off between two breaks. LSODA refuses to cross it.
SLIVER = 8
# A state is not followed so closely that round-off in its slope alone would take more steps.
STEPS_FOR_ROUND_OFF = 100
# A nudge of the last bits changes such round-off only about every other time.
NUDGES = 8
# Round-off that we did not see could hold a pass with small sizes up for ever. So it may take
# some steps at once, for a stiff start, and the rest in proportion to the time that it covers.
STEPS_AT_ONCE = 5_000
STEPS_OVER_TIME = 50_000


@dataclass(frozen=True)
class _Task:
    """What to integrate. States are flat here, and only `slope` sees their shape."""

    slope: Callable[..., ArrayLike]
    controls: tuple[Piecewise, ...]
    start: Array
    ends: Array  # of the intervals within which nothing jumps
    times: Array  # at which the states are wanted, in order
    tolerance: float
    method: str

    @property
    def duration(self) -> float:
        return float(self.ends[-1] - self.ends[0])

    @property
    def absolute_share(self) -> float:
        """The absolute tolerance, as a share of a size. It should matter only near a state's 0."""
        return self.tolerance / 10

    def rate(self, t: float, x: Array, earliest: float, latest: float) -> Array:
        """The slope, with t kept on the near side of the jump at either end of its interval."""
        t = min(max(t, earliest), latest)
        shape = self.start.shape
        pushed = [control(t) for control in self.controls]
        rate = np.asarray(self.slope(t, x.reshape(shape), *pushed), dtype=float)
        if rate.size != x.size:
            raise ValueError(f"slope returned shape {rate.shape} for a state of shape {shape}")
        return rate.ravel()


# A time, the state then, and the earliest and latest time of its interval: what `rate` takes.
_Point = tuple[float, Array, float, float]


@dataclass
class _Pass:
    """One integration from the start to the end, and what it saw on its way."""

    task: _Task
    sizes: Array
    peaks: Array  # each state's largest magnitude
    states: Array  # at the wanted times
    samples: dict[int, _Point] = field(default_factory=dict)
    steps: int = 0

    def watch(self, t: float, x: Array, earliest: float, latest: float) -> float:
        """An event that never happens. solve_ivp looks for it after each step that it accepts."""
        self.peaks = np.maximum(self.peaks, abs(x))
        self.steps += 1
        # This leaves steps 1, 3, 7, 15, … and the last: a few, however many there are.
        self.samples[self.steps.bit_length()] = (t, x.copy(), earliest, latest)
        if self.steps > STEPS_AT_ONCE and (self.sizes < 1).any():
            covered = (t - self.task.ends[0]) / self.task.duration
            if self.steps > STEPS_AT_ONCE + STEPS_OVER_TIME * covered:
                raise SolveError(f"the integration stalled at t = {t:g}")
        return 1.0


def _inside(low: float, high: float) -> list[float]:
    return np.nextafter([low, high], [high, low]).tolist()


def _cross(run: _Pass, state: Array, low: float, high: float, times: Array) -> Array:
    """The states at `times`, which lie in one interval, from the state at its low end."""
    task, inside = run.task, _inside(low, high)
    rate = task.rate(low, state, *inside)
    if not np.isfinite(rate).all():
        raise SolveError(f"the integration failed at t = {low:g}: the slope is not finite")
    if high - low <= SLIVER * np.spacing(max(abs(low), abs(high))):
        return state + np.outer(times - low, rate)
    piece = solve_ivp(
        task.rate,
        (low, high),
        state,
        task.method,
        times,
        events=run.watch,
        args=inside,
        rtol=task.tolerance,
        atol=task.absolute_share * run.sizes,
    )
    if not (piece.success and np.isfinite(piece.y).all()):
        raise SolveError(f"the integration failed after t = {low:g}: {piece.message}")
    return piece.y.T


def _integrate(task: _Task, sizes: Array) -> _Pass:
    state = task.start.ravel()
    run = _Pass(task, sizes, peaks=abs(state), states=np.tile(state, (len(task.times), 1)))
    for low, high in pairwise(task.ends):
        here = (low < task.times) & (task.times <= high)
        states = _cross(run, state, low, high, np.union1d(task.times[here], high))
        run.states[here] = states[: here.sum()]
        state = states[-1]
    return run


def _round_off(task: _Task, points: Iterable[_Point]) -> Array:
    """How far the round-off in its slope may have carried each state.

    A slope that is a difference of equal terms is all round-off, and no step is short enough to
    follow it. It shows itself when the last bits of the time and the states change.
    """
    random, eps = np.random.default_rng(0), np.finfo(float).eps
    gathered = np.zeros(task.start.size)
    for t, x, *inside in points:
        rate = task.rate(t, x, *inside)
        for factors in 1 + eps * random.integers(-4, 5, (NUDGES, 1 + len(x))):
            nudged = task.rate(t * factors[0], x * factors[1:], *inside)
            gathered = np.fmax(gathered, abs(nudged - rate) * (t - task.ends[0]))
    return gathered


def _checked_sizes(run: _Pass) -> Array:
    """The sizes, with each that proved far too large brought down to its state's peak."""
    too_large = (run.peaks > 0) & (run.peaks * LEEWAY < run.sizes)
    if not too_large.any():
        return run.sizes
    round_off = _round_off(run.task, run.samples.values())
    blurred = round_off / run.task.absolute_share  # the size whose tolerance is that round-off
    has_digits = run.peaks > round_off * LEEWAY
    can_gain = has_digits & (blurred * LEEWAY < run.sizes)
    smaller = np.maximum(run.peaks, blurred / STEPS_FOR_ROUND_OFF)
    return np.where(too_large & can_gain, smaller, run.sizes)


def _guessed_sizes(task: _Task) -> Array:
    """1, but for a state that starts far below 1 and whose first slope would leave it there.

    Such a state may be a seed that grows, which its peak would not show. One that starts at 0 is
    taken to be like the largest. No size is above 1, so a large state stays accurate as it decays.
    """
    start = task.start.ravel()
    small = (start != 0) & (abs(start) * LEEWAY < 1)
    if not small.any():
        return np.ones(start.size)
    rate = task.rate(task.ends[0], start, *_inside(*task.ends[:2]))
    reach = np.maximum(abs(start), abs(rate) * task.duration)
    sizes = np.where(reach * LEEWAY < 1, reach, 1.0)
    sizes[start == 0] = sizes.max()
    return sizes


def _first_pass(task: _Task) -> _Pass:
    sizes = _guessed_sizes(task)
    if (sizes < 1).any():
        with suppress(SolveError):  # a start that is 0 but for round-off gives far too small a size
            return _integrate(task, sizes)
    return _integrate(task, np.ones_like(sizes))


def _last_pass(task: _Task) -> _Pass:
    """Integrate until the trajectory bears out the sizes."""
    run = _first_pass(task)
    while True:
        sizes = _checked_sizes(run)
        if (sizes == run.sizes).all():
            return run
        try:
            run = _integrate(task, sizes)
        except SolveError as error:
            i = int(np.argmin(sizes / run.sizes))
            warnings.warn(
                f"state {i} stays within {run.peaks[i]:.0e} of 0, and was followed only to about "
                f"{task.tolerance * run.sizes[i]:.0e}. With a finer tolerance {error}",
                RuntimeWarning,
                stacklevel=3,
            )
            return run


def reintegrate(
    slope: Callable[..., ArrayLike],
    start: ArrayLike,
    t: ArrayLike,
    *controls: Piecewise,
    breaks: Iterable[float] | float = (),
    tolerance: float = 1e-12,
    method: str = "DOP853",
) -> Array:
    """Solve ẋ = slope(t, x, *values of the controls), and return x(t): (*t.shape, *start.shape).

    `start` is the state where the controls begin or, with no controls, at the least t. The
    integrator restarts at each element end and each of `breaks`, so no step crosses a jump.
    `tolerance` is a share of each state's own size, in any units. `method` is one of solve_ivp's;
    a stiff model wants "Radau".
    """
    start, times = np.array(start, dtype=float), np.asarray(t, dtype=float)
    cuts = np.array([*breaks] if isinstance(breaks, Iterable) else [breaks], dtype=float)
    require_number("tolerance", tolerance, 1e-300, 1)
    if np.isnan(cuts).any():
        raise ValueError(f"breaks must be times, not {cuts}")
    if not controls and not (times.size > 1 and np.isfinite(times).all()):
        raise ValueError("with no controls, t must hold two finite times; start is at the least")

    first, last = controls[0].ends[[0, -1]] if controls else (times.min(), times.max())
    wanted, order = np.unique(within(times, first, last).ravel(), return_inverse=True)
    last = wanted.max(initial=first)
    if last == first:
        return np.broadcast_to(start, times.shape + start.shape).copy()
    jumps = np.concatenate([[first, last], cuts, *(control.ends for control in controls)])
    ends = np.unique(jumps.clip(first, last))

    run = _last_pass(_Task(slope, controls, start, ends, wanted, tolerance, method))
    return run.states[order].reshape(times.shape + start.shape)
