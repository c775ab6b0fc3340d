"""The call to Ipopt."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from subprocess import TimeoutExpired
from tempfile import TemporaryDirectory
from typing import Any

import pyomo.environ as pyo
from pyomo.common.errors import ApplicationError
from pyomo.common.log import LoggingIntercept

from xorkit.errors import InfeasibleError, MissingSolverError, SolveError

# By default Ipopt widens every bound by 1e-8, and the optimum moves with them.
TIGHT = {"tol": 1e-12, "bound_relax_factor": 0.0}
# These change how each Newton step is computed, not the step. Unless MUMPS rescales the matrix
# at every iteration, its factors fill in and a mesh of 128 elements takes many minutes.
_LINEAR_ALGEBRA = {"mumps_scaling": 8, "mumps_pivot_order": 0}
_SECONDS = 600


@dataclass(frozen=True)
class Verdict:
    """How a successful solve ended. `converged` is False at Ipopt's looser "acceptable" level."""

    converged: bool
    iterations: int


def find_ipopt() -> str:
    """The Ipopt program: the one beside this Python, active or not, or else the one on PATH."""
    beside = [Path(sys.executable).parent, Path(sys.prefix) / "Library" / "bin"]
    found = shutil.which("ipopt", path=os.pathsep.join([*map(str, beside), *os.get_exec_path()]))
    if found is None:
        raise MissingSolverError(
            "the Ipopt solver was not found; install it with: conda install -c conda-forge ipopt"
        )
    return found


def _ipopt_on_one_thread() -> Any:
    """With more threads MUMPS adds in a varying order, and a solve does not repeat exactly."""
    solver = pyo.SolverFactory("ipopt", executable=find_ipopt())
    create = solver.create_command_line

    def create_command_line(executable: str, problem_files: list[str]) -> Any:
        command = create(executable, problem_files)
        command.env["OMP_NUM_THREADS"] = "1"
        return command

    solver.create_command_line = create_command_line
    return solver


def solve(model: Any, options: Mapping[str, float | str] = TIGHT) -> Verdict:
    """Solve a Pyomo model with Ipopt and load the solution into it.

    `options` replaces the default, so {} means Ipopt's own settings. On failure this raises
    InfeasibleError or SolveError, and the model's values stay as they were.
    """
    solver = _ipopt_on_one_thread()
    # Pyomo logs a failure to stdout; here the exception carries it.
    with TemporaryDirectory() as folder, LoggingIntercept(module="pyomo"):
        log = Path(folder) / "ipopt.log"
        try:
            results = solver.solve(
                model,
                options={**_LINEAR_ALGEBRA, **options},
                load_solutions=False,
                logfile=str(log),
                timelimit=_SECONDS,
            )
        except TimeoutExpired as error:
            raise SolveError(f"Ipopt did not finish in {_SECONDS} seconds") from error
        except ApplicationError as error:
            last_words = " ".join(log.read_text().split()[-30:]) if log.exists() else error
            raise SolveError(f"Ipopt stopped abnormally: {last_words}") from error
        iterations = re.findall(r"Number of Iterations\.*: (\d+)", log.read_text())
        message = str(results.solver.message).replace("\\x3a", ":")
        condition = results.solver.termination_condition
        if condition == pyo.TerminationCondition.infeasible:
            raise InfeasibleError(f"no point meets all the constraints ({message})")
        if condition != pyo.TerminationCondition.optimal:
            raise SolveError(f"the solver found no optimum ({message})")
        model.solutions.load_from(results)
    return Verdict("Acceptable" not in message, int(iterations[-1]) if iterations else 0)
