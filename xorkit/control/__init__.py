"""XOR as optimal control of an augmented Neural ODE."""

from xorkit.control.checks import Report, Solution, check, read_solution, reintegrate
from xorkit.control.exact import ClosedForm, closed_form, smallest_weight_bound
from xorkit.control.model import build_model, warm_start
from xorkit.control.problem import Problem
from xorkit.control.training import train

__all__ = [
    "ClosedForm",
    "Problem",
    "Report",
    "Solution",
    "build_model",
    "check",
    "closed_form",
    "read_solution",
    "reintegrate",
    "smallest_weight_bound",
    "train",
    "warm_start",
]
