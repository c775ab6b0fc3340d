"""Many seeds of one search, and the statistics that compare strategies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike

from xorkit.arrays import Array
from xorkit.errors import require_count
from xorkit.evolution.network import Network
from xorkit.evolution.run import Run
from xorkit.evolution.searching import BUDGET, require_settings, search

MAX_RUNS = 10_000
MAX_JOBS = 256


def _brief_search(network: Network, **settings: Any) -> Run:
    """A run that keeps only the generations that improved on the best or ended a restart."""
    run = search(network, **settings)
    keep = {0, len(run.history) - 1}
    for i, (before, after) in enumerate(pairwise(run.history)):
        if after.error < before.error:
            keep.add(i + 1)
        if after.restart != before.restart:
            keep.add(i)
    return replace(run, history=tuple(run.history[i] for i in sorted(keep)))


def repeat(
    network: Network = Network(),
    *,
    runs: int,
    seed: int = 1,
    jobs: int | None = None,
    strategy: str = "standard",
    budget: int = BUDGET,
    target: float | None = None,
) -> Iterator[Run]:
    """Search with seeds seed, seed + 1, …, and yield each run, with a brief history, as it ends.

    joblib spreads the runs over `jobs` processes; None leaves that to `joblib.parallel_config`.
    The runs do not depend on `jobs`, but their order does.
    """
    require_count("runs", runs, 1, MAX_RUNS)
    if jobs is not None:
        require_count("jobs", jobs, 1, MAX_JOBS)
    require_settings(strategy, seed, budget, target)
    require_settings(strategy, seed + runs - 1, budget, target)
    settings = {"strategy": strategy, "budget": budget, "target": target}
    tasks = (delayed(_brief_search)(network, seed=seed + i, **settings) for i in range(runs))
    return Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1)(tasks)


@dataclass(frozen=True)
class Summary:
    """ert is all evaluations spent over the number of runs solved: infinite if none was."""

    runs: int
    solved: int
    median_evaluations: float  # over all runs; one that failed counts with what it spent
    ert: float
    ert_interval: tuple[float, float]  # 95%, by the percentile bootstrap over runs


def summarise(runs: Sequence[Run]) -> Summary:
    """The success count, median and expected running time (ERT) of some runs."""
    if not runs:
        return Summary(0, 0, np.nan, np.inf, (np.inf, np.inf))
    runs = sorted(runs, key=lambda run: run.seed)
    spent = np.array([run.evaluations for run in runs], dtype=float)
    solved = np.array([run.solved for run in runs])
    draws = np.random.default_rng(0).integers(len(runs), size=(2000, len(runs)))
    with np.errstate(divide="ignore"):
        ert = spent.sum() / solved.sum()
        resampled = spent[draws].sum(axis=1) / solved[draws].sum(axis=1)
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest").tolist()
    return Summary(len(runs), int(solved.sum()), float(np.median(spent)), float(ert), (low, high))


def hitting_times(runs: Sequence[Run], targets: ArrayLike) -> Array:
    """The evaluations at which each run first met each target, or inf: shape (runs, targets)."""
    times = []
    for run in runs:
        counts = np.array([g.evaluations for g in run.history] + [np.inf])
        errors = np.array([g.error for g in run.history])
        times.append(counts[np.searchsorted(-errors, -np.atleast_1d(targets))])
    return np.array(times)
