"""One seeded search."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from xorkit.errors import require_count, require_number
from xorkit.evolution.exact import default_target
from xorkit.evolution.ledger import Finished, Ledger
from xorkit.evolution.network import MAX_CASES, Network
from xorkit.evolution.run import Generation, Run
from xorkit.evolution.strategies import STRATEGIES

BUDGET = 200_000
MAX_BUDGET = 5_000_000
MAX_SEED = 2**63 - 1

_LOCK = threading.RLock()
_thread_pools = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Borrow NumPy's global generator, which cma's BIPOP insists on, and give it back.

    SeedSequence makes the streams of neighbouring seeds independent. The lock keeps other
    searches' threads out, and one BLAS thread keeps round-off the same in every worker.
    """
    with _LOCK, _thread_pools().limit(limits=1):
        state = np.random.get_state()
        np.random.seed(np.random.SeedSequence(seed).generate_state(4))
        try:
            yield
        finally:
            np.random.set_state(state)


def require_settings(strategy: str, seed: int, budget: int, target: float | None) -> None:
    """Raise ValueError unless `search` can run with these."""
    if strategy not in STRATEGIES:
        raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}, not {strategy!r}")
    require_count("seed", seed, 0, MAX_SEED)
    require_count("budget", budget, 1, MAX_BUDGET)
    if target is not None:
        require_number("the target error", target, 0, MAX_CASES)


def search(
    network: Network = Network(),
    *,
    strategy: str = "standard",
    seed: int = 1,
    budget: int = BUDGET,
    target: float | None = None,
    callback: Callable[[Generation], object] | None = None,
) -> Run:
    """Minimise the network's error until it is at most `target` or `budget` evaluations are spent.

    With no target, it aims just above the known optimum; if none is known, it spends the whole
    budget. `callback` receives each Generation. A NaN fitness raises SolveError.
    """
    require_settings(strategy, seed, budget, target)
    target = default_target(network) if target is None else float(target)
    ledger = Ledger(network, budget, target, callback)
    with _repeatable(seed), suppress(Finished):
        while True:
            STRATEGIES[strategy](ledger)
    return Run(network, strategy, int(seed), int(budget), target, tuple(ledger.history))
