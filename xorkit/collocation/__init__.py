"""Collocation for any Pyomo.DAE model: discretise it, solve it, and rebuild its functions."""

from xorkit.collocation.ipopt import Verdict, solve
from xorkit.collocation.mesh import Mesh, discretize
from xorkit.collocation.polynomials import Piecewise, rebuild

__all__ = ["Mesh", "Piecewise", "Verdict", "discretize", "rebuild", "solve"]
