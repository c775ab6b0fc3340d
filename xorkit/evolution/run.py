"""The record of one search."""

from dataclasses import dataclass

import numpy as np

from xorkit.arrays import Array
from xorkit.evolution.exact import known_optimum
from xorkit.evolution.network import Network


@dataclass(frozen=True, slots=True)
class Generation:
    """The state after one generation. For the gradient strategy, after one point is tried."""

    evaluations: int  # since the search began
    restart: int  # 0 in the first run
    population: int
    step_size: float  # in the units of the genes
    best: float  # the least error in this generation
    median: float
    error: float  # the least error so far, over all restarts
    weights: tuple[float, ...]  # the genome that has it


@dataclass(frozen=True, eq=False)
class Run:
    """A finished search: what was asked, and its generations. The last holds the result."""

    network: Network
    strategy: str
    seed: int
    budget: int
    target: float | None
    history: tuple[Generation, ...]

    def __repr__(self) -> str:
        return f"<Run {self.strategy}, seed {self.seed}: {self.error:.6g} in {self.evaluations}>"

    @property
    def error(self) -> float:
        return self.history[-1].error

    @property
    def evaluations(self) -> int:
        return self.history[-1].evaluations

    @property
    def weights(self) -> Array:
        return np.array(self.history[-1].weights)

    @property
    def outputs(self) -> Array:
        return self.network.outputs(self.weights)

    @property
    def optimum(self) -> float | None:
        return known_optimum(self.network)

    @property
    def solved(self) -> bool:
        """Whether it met its target or, with no target, rounds every case correctly."""
        if self.target is not None:
            return self.error <= self.target
        return bool((np.sign(self.outputs - 0.5) * (self.network.table.targets - 0.5) > 0).all())
