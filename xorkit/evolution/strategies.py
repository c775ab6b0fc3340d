"""The three ways to search. Each runs until the ledger raises Finished."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from xorkit.arrays import Array
from xorkit.evolution.ledger import Ledger

_TINY = np.finfo(float).tiny


@dataclass(frozen=True)
class Settings:
    """How cma's BIPOP is called. The defaults are the published settings."""

    stall: float | None = None  # restart once log(E − target) varies by less than this
    elitist: bool = False  # keep the best genome of a run among the parents
    fold: bool = False  # search over angles ψ, with genes B sin ψ, instead of in a box
    step: float = 0.3  # the first step size, as a share of the range of a gene or an angle
    growth: int = 2  # the factor by which each large restart multiplies the population
    small_share: float = 1.0  # evaluations for small restarts, per evaluation for large ones


# The book's benchmark page measures what each of these adds.
TUNED = Settings(stall=0.1, elitist=True, fold=True, step=0.4, growth=1, small_share=0.1)


def bipop(ledger: Ledger, settings: Settings) -> None:
    """cma's own BIPOP, from uniform random points."""
    import cma  # here, because it takes longer to import than a gradient search takes to run

    genes, bound = ledger.network.genes, ledger.network.bound
    running: Any = None

    def start() -> Array:
        point = np.random.uniform(-bound, bound, genes)
        return np.arcsin(point / bound) if settings.fold else point

    def begin(strategy: Any) -> None:
        nonlocal running
        running = strategy
        ledger.restart += 1

    def fitness(population: list[Array]) -> list[float]:
        points, step = np.array(population), float(running.sigma)
        if settings.fold:
            points, step = bound * np.sin(points), bound * step
        errors = ledger.evaluate(points, step)
        if settings.stall:
            # CMA-ES sees only ranks, so this changes when it gives up, and nothing else.
            errors = np.log(errors - (ledger.target or 0) + _TINY)
        return errors.tolist()

    options: dict[str, Any] = {
        "seed": np.nan,  # cma's own seeding would share streams between neighbouring seeds
        "popsize": 4 + int(3 * np.log(genes)),  # cma's default, as a whole number that doubles
        "verbose": -10,
        "signals_filename": "",
        "eval_final_mean": False,
    }
    if not settings.fold:
        options["bounds"] = [-bound, bound]
    if settings.stall:
        options["tolfun"] = settings.stall
    else:
        # When a run has converged is not among the published settings. cma's fixed 1e-11 is far
        # finer than the target needs at B = 10, and too coarse for the tiny errors of a wide box.
        options["tolfun"] = min(1e-8, 1e-4 * (ledger.target or 1e-7))
        options["tolfunhist"] = options["tolfun"] / 10
    if settings.elitist:
        options["CMA_elitist"] = True
    cma.fmin2(
        None,
        start,
        settings.step * (np.pi if settings.fold else 2 * bound),
        options,
        parallel_objective=fitness,
        bipop=settings.small_share,
        incpopsize=settings.growth,
        restarts=9,
        eval_initial_x=False,
        init_callback=begin,
    )


def descend(ledger: Ledger) -> None:
    """One L-BFGS-B descent of log E from a uniform random point."""
    from scipy.optimize import Bounds, minimize

    bound = ledger.network.bound
    previous = np.random.uniform(-bound, bound, ledger.network.genes)
    ledger.restart += 1

    def objective(genome: Array) -> tuple[float, Array]:
        nonlocal previous
        step, previous = float(np.linalg.norm(genome - previous)), genome.copy()
        error, gradient = ledger.differentiate(genome, step)
        return np.log(error + _TINY), gradient / (error + _TINY)

    minimize(objective, previous, jac=True, method="L-BFGS-B", bounds=Bounds(-bound, bound))


STRATEGIES: dict[str, Callable[[Ledger], None]] = {
    "standard": partial(bipop, settings=Settings()),
    "tuned": partial(bipop, settings=TUNED),
    "gradient": descend,
}
