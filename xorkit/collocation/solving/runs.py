"""The runs of Ipopt that make up one solve. They share a clock and a count of iterations."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import pyomo.environ as pyo
from pyomo.common.collections import ComponentMap
from pyomo.common.errors import InfeasibleConstraintException
from pyomo.common.log import LoggingIntercept

from xorkit.collocation import ipopt
from xorkit.collocation.internals import Point, read_sol, write_nl
from xorkit.errors import InfeasibleError, SolveError

SECONDS = 600
Factors = list[tuple[Any, float]]  # what Ipopt multiplies a variable or a row by


class Ending(Enum):
    OPTIMAL = auto()
    ACCEPTABLE = auto()  # Ipopt's looser level
    INFEASIBLE = auto()
    ITERATION_LIMIT = auto()
    TIME_LIMIT = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Run:
    """How one run ended. Nothing of it has been loaded into the model."""

    ending: Ending
    message: str
    point: Point | None = None
    objective_factor: float = 1.0  # ours or, if we gave none, Ipopt's own
    optimality: float = 0.0  # how far its scaled conditions for an optimum are from holding

    @property
    def succeeded(self) -> bool:
        return self.ending in (Ending.OPTIMAL, Ending.ACCEPTABLE)

    def error(self, advice: str = "") -> SolveError:
        """What to raise if this run has the last word."""
        if self.ending is Ending.INFEASIBLE:
            return InfeasibleError(
                "Ipopt found no point that meets all the constraints. That verdict is local: "
                f"unless the problem is convex, another start may succeed ({self.message}){advice}"
            )
        if self.point is None:
            return SolveError(self.message + advice)
        if self.ending is Ending.ITERATION_LIMIT:
            advice = f'; to allow more, pass extra={{"max_iter": ...}}{advice}'
        return SolveError(f"the solver found no optimum ({self.message}){advice}")


class Runner:
    """Runs Ipopt on one model, each time from the values that the model holds."""

    def __init__(self, model: Any, callback: ipopt.Callback) -> None:
        self.model, self.callback = model, callback
        self.iterations = 0
        self.deadline = monotonic() + SECONDS
        objective = next(model.component_data_objects(pyo.Objective, active=True), None)
        self.sign = 1 if objective is None else int(objective.sense)
        self._last_reported = -1

    def run(self, options: ipopt.Options, factors: Factors | None = None) -> Run:
        # Pyomo logs a failure to stdout; here the exception carries it.
        with TemporaryDirectory() as name, LoggingIntercept(module="pyomo"):
            folder = Path(name)
            symbols = self._write(folder, factors)
            log = ipopt.run(folder, options, self._report, max(self.deadline - monotonic(), 0))
            self.iterations = max(self._last_reported, 0)
            if log.timed_out:
                return Run(Ending.TIME_LIMIT, f"Ipopt did not finish in {SECONDS} seconds")
            if log.failure:
                return Run(Ending.FAILED, log.failure)
            suffixes = self.model.component_objects(pyo.Suffix)
            wanted = [suffix.local_name for suffix in suffixes if suffix.import_enabled()]
            code, message, point = read_sol(folder / "model.sol", symbols, wanted)
        return Run(_ending(code, message), message, point, *_last_figures(log.text))

    def _write(self, folder: Path, factors: Factors | None) -> Any:
        with ExitStack() as stack:
            if factors:
                stack.enter_context(_scaled(self.model, factors))
            try:
                return write_nl(self.model, str(folder / "model.nl"))
            except InfeasibleConstraintException as error:
                raise InfeasibleError(str(error)) from error

    def _report(self, iteration: int, objective: float, violation: float) -> None:
        count = self.iterations + iteration
        if count <= self._last_reported:  # a later run's start, or a line that Ipopt repeats
            return
        self._last_reported = count
        if self.callback:  # Ipopt minimises, and reports the negative of a maximum
            self.callback(count, self.sign * objective, violation)


@contextmanager
def _scaled(model: Any, factors: Factors) -> Iterator[None]:
    """Give the model these scaling factors for a while, in place of any of its own."""
    with ExitStack() as stack:
        for suffix in list(model.component_objects(pyo.Suffix, active=True)):
            if suffix.local_name == "scaling_factor":
                suffix.deactivate()
                stack.callback(suffix.activate)
        block = pyo.Block(concrete=True)
        block.scaling_factor = pyo.Suffix(
            direction=pyo.Suffix.EXPORT, initialize=ComponentMap(factors)
        )
        model.xorkit_units = block
        stack.callback(model.del_component, block)
        yield


def _ending(code: int, message: str) -> Ending:
    """AMPL's codes go by hundreds: solved, perhaps solved, infeasible, unbounded, at a limit."""
    if code < 200:
        return Ending.ACCEPTABLE if "Acceptable" in message else Ending.OPTIMAL
    if code < 300:
        return Ending.INFEASIBLE
    return Ending.ITERATION_LIMIT if "Number of Iterations" in message else Ending.FAILED


def _last_figures(log: str) -> tuple[float, float]:
    """The objective's factor and the error in optimality, from Ipopt's closing table."""
    rows = re.findall(
        r"(?m)^(Objective|Complementarity|Dual infeasibility)\.+: +(\S+) +(\S+)$", log
    )
    scaled = {name: abs(float(figure)) for name, figure, _ in rows}
    unscaled = {name: abs(float(figure)) for name, _, figure in rows}
    # These two scale as the objective does. If both are 0, there is no error to scale.
    telling = [name for name in ("Objective", "Complementarity") if 0 < scaled.get(name, 0) < inf]
    factor = scaled[telling[0]] / unscaled[telling[0]] if telling else 1.0
    return factor, max(scaled.get("Complementarity", 0), scaled.get("Dual infeasibility", 0))
