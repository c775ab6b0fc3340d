"""The one place where a search's evaluations are made, counted and remembered."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from xorkit.arrays import Array
from xorkit.errors import SolveError
from xorkit.evolution.network import Network
from xorkit.evolution.run import Generation


class Finished(Exception):
    """Raised through the optimiser when the target is met or the budget is spent."""


@dataclass
class Ledger:
    """cma passes its own budget and forgets earlier restarts, so neither is left to it."""

    network: Network
    budget: int
    target: float | None
    callback: Callable[[Generation], object] | None
    restart: int = -1
    spent: int = 0
    history: list[Generation] = field(default_factory=list)

    def evaluate(self, genomes: Array, step_size: float) -> Array:
        """The errors of a population, cut short where the budget ends."""
        affordable = genomes[: self.budget - self.spent]
        errors = self.network.error(affordable)
        self.spent += len(affordable)
        self._record(genomes, errors.tolist(), step_size)
        return errors

    def differentiate(self, genome: Array, step_size: float) -> tuple[float, Array]:
        """The error and its gradient, at the price of two evaluations."""
        if self.budget - self.spent == 1:
            self.evaluate(genome[None], step_size)  # spends the last one, and so finishes
        error, gradient = self.network.error_and_gradient(genome)
        self.spent += 2
        self._record(genome[None], [error], step_size)
        return error, gradient

    def _record(self, genomes: Array, errors: list[float], step_size: float) -> None:
        if math.isnan(sum(errors)):
            raise SolveError(f"a genome's fitness was NaN within {self.spent} evaluations")
        best = min(errors)
        if self.history and self.history[-1].error <= best:
            error, weights = self.history[-1].error, self.history[-1].weights
        else:
            error, weights = best, tuple(genomes[errors.index(best)].tolist())
        now = Generation(
            self.spent, self.restart, len(genomes), step_size, best, median(errors), error, weights
        )
        self.history.append(now)
        if self.callback is not None:
            # cma draws from the global generator; a callback must not change what it draws.
            state = np.random.get_state()
            self.callback(now)
            np.random.set_state(state)
        if self.spent == self.budget or (self.target is not None and error <= self.target):
            raise Finished
