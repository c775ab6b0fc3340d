"""One seeded search."""

import math
import threading
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from xorkit.arrays import Array
from xorkit.blackbox.ledger import Finished, Generation, Ledger
from xorkit.blackbox.strategies import STRATEGIES
from xorkit.errors import SolveError, require_count, require_number

BUDGET = 200_000
MAX_BUDGET = 5_000_000
MAX_SEED = 2**63 - 1
MAX_VARIABLES = 1_000
PATIENCE = 30  # seconds for which a search waits in silence for another that makes no progress

_LOCK = threading.RLock()
_thread_pools = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@dataclass(frozen=True, eq=False)
class Result:
    """A finished search: what was asked, and its generations."""

    strategy: str
    seed: int
    budget: int
    target: float | None
    history: tuple[Generation, ...]

    def __repr__(self) -> str:
        name = type(self).__name__
        return f"<{name} {self.strategy}, seed {self.seed}: {self.fun:.6g} in {self.nfev}>"

    @property
    def x(self) -> Array:
        """The best point of all restarts."""
        return np.array(self.history[-1].weights)

    @property
    def fun(self) -> float:
        """The function's value there: inf if no point had a finite one."""
        return self.history[-1].error

    @property
    def nfev(self) -> int:
        return self.history[-1].evaluations

    @property
    def solved(self) -> bool:
        """Whether it met its target. With none it is False, since nothing says what is best."""
        return self.target is not None and self.fun <= self.target

    _cost = nfev  # what it counts for in a Summary


def require_settings(strategy: str, seed: int, budget: int, target: Any, span: Any) -> None:
    """Raise ValueError unless a search can run with these, and its target lies in `span`."""
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
    require_count("seed", seed, 0, MAX_SEED)
    require_count("budget", budget, 1, MAX_BUDGET)
    if target is not None:
        require_number("target", target, *span)


def _wait_for_turn() -> None:
    """Take the lock. A slow function cannot be told from a deadlock, so only warn, and once."""
    pulse = Ledger.pulse
    while not _LOCK.acquire(timeout=PATIENCE):
        if Ledger.pulse == pulse:
            warnings.warn(
                f"searches in one process take turns, and another has stood still for {PATIENCE} s."
                " This one keeps waiting. If the other is waiting for it, that is a deadlock: run"
                " a search within a search on the same thread. Slow ones run faster in processes",
                RuntimeWarning,
                stacklevel=1,
            )
            _LOCK.acquire()
            return
        pulse = Ledger.pulse


def spend(ledger: Ledger, strategy: Callable[[Ledger], None], seed: int) -> tuple[Generation, ...]:
    """Run a strategy to the end, on NumPy's global generator, which cma's BIPOP insists on.

    SeedSequence makes the streams of neighbouring seeds independent. The lock keeps other
    searches' threads out, and one BLAS thread keeps round-off the same in every worker.
    """
    _wait_for_turn()
    state = np.random.get_state()
    try:
        np.random.seed(np.random.SeedSequence(seed).generate_state(4))
        with _thread_pools().limit(limits=1):
            while True:
                strategy(ledger)
    except Finished:
        return tuple(ledger.history)
    finally:
        np.random.set_state(state)
        _LOCK.release()


def conclude(ledger: Ledger, strategy: str, seed: int, kind: Callable[..., Any] = Result) -> Any:
    """Search, and return the result. A failure or Ctrl-C carries the result so far."""
    asked = strategy, int(seed), int(ledger.budget), ledger.target
    try:
        return kind(*asked, spend(ledger, STRATEGIES[strategy], seed))
    except (SolveError, KeyboardInterrupt) as error:
        vars(error)["result"] = kind(*asked, tuple(ledger.history)) if ledger.history else None
        error.add_note(f"The search so far is this exception's `result`: {vars(error)['result']}")
        raise


def as_box(bounds: Any) -> Array:
    """Any iterable of pairs (low, high), checked, as an array (variables, 2)."""
    try:
        box = np.array([(float(low), float(high)) for low, high in bounds])
    except (TypeError, ValueError) as error:
        raise ValueError("bounds must hold two numbers (low, high) for each variable") from error
    require_count("the number of variables in bounds", len(box), 1, MAX_VARIABLES)
    for i, (low, high) in enumerate(box):
        if not -math.inf < low <= high < math.inf:
            raise ValueError(f"bounds[{i}] must be finite with low ≤ high, not ({low}, {high})")
    return box


def _guarded(function: Callable[[Array], Any], seed: int, *, vectorized: bool) -> Any:
    """The function on populations, with a stream of global random numbers of its own."""
    stream: Any = np.random.RandomState(np.random.MT19937([seed, 1])).get_state()
    doubt = ". Each row is a point: if f takes columns, give lambda x: f(x.T)" if vectorized else ""

    def call(x: Array) -> list[float]:
        try:
            values = [float(value) for value in np.ravel(function(x.copy())).tolist()]
            if len(values) != math.prod(x.shape[:-1]):
                raise ValueError(f"it must give one number for each point, not {len(values)}")
        except Exception as error:
            for point in x if x.ndim == 2 and len(x) > 1 else ():
                call(point[None])  # names the one point that fails, if one does
            raise SolveError(f"the function failed at {x.tolist()}: {error!r}{doubt}") from error
        return values

    def evaluate(points: Array) -> Iterator[float]:
        nonlocal stream, doubt
        searching = np.random.get_state()
        np.random.set_state(stream)
        # Only an array that is not square tells rows from columns, so a square first one is halved.
        parts = 2 if doubt and len(points) == points.shape[1] > 1 else 1
        for x in np.array_split(points, parts) if vectorized else points:
            yield from call(x)
        stream, doubt = np.random.get_state(), ""
        np.random.set_state(searching)

    return evaluate


def minimize(
    function: Callable[[Array], Any],
    bounds: ArrayLike,
    *,
    strategy: str = "standard",
    seed: int = 1,
    budget: int = BUDGET,
    target: float | None = None,
    vectorized: bool = False,
    callback: Callable[[Generation], object] | None = None,
) -> Result:
    """Search until the function is at most `target`, or `budget` evaluations are spent.

    `bounds` holds (low, high) for each variable. `function` takes one point or, if `vectorized`,
    an array with a point in each row. An infinite value, of either sign, counts as worst. NaN
    or an exception raises SolveError and names the point; that error, like KeyboardInterrupt,
    has the search so far as its `result`. `callback` receives each Generation. Each point is
    evaluated once, so of a noisy function `fun` and `solved` report the luckiest draw.
    """
    require_settings(strategy, seed, budget, target, np.nextafter([-np.inf, np.inf], 0).tolist())
    target = None if target is None else float(target)
    guarded = _guarded(function, seed, vectorized=vectorized)
    ledger = Ledger(guarded, as_box(bounds), int(budget), target, floor=target, callback=callback)
    return conclude(ledger, strategy, seed)
