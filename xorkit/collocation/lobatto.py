"""Lobatto IIIA collocation, which Pyomo lacks, as the transformation `xorkit.lobatto`."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.polynomial import legendre
from pyomo.dae import ContinuousSet, DerivativeVar
from pyomo.dae.misc import expand_components, generate_colloc_points, generate_finite_elements

from xorkit.arrays import Array
from xorkit.collocation.polynomials import along, integration_matrix


def lobatto_points(count: int) -> Array:
    """0, 1 and the extrema of the Legendre polynomial of degree count − 1, on [0, 1]."""
    inner = legendre.Legendre.basis(count - 1).deriv().roots().real
    return np.concatenate([[0.0], (inner + 1) / 2, [1.0]])


@pyo.TransformationFactory.register("xorkit.lobatto", doc="Lobatto IIIA collocation")
class Lobatto(pyo.Transformation):
    """Impose x(tₖ) = x(t₀) + Δ Σⱼ Aₖⱼ ẋ(tⱼ) on every element, for every first derivative.

    Neighbouring elements share the point between them, so the controls are continuous.
    """

    def _apply_to(self, model: Any, nfe: int, ncp: int, wrt: Any = None) -> None:
        if wrt is None:
            (wrt,) = model.component_objects(ContinuousSet)
        derivatives = list(model.component_objects(DerivativeVar))
        if any([s.name for s in d.get_continuousset_list()] != [wrt.name] for d in derivatives):
            raise ValueError(f"the Lobatto scheme takes only first derivatives in {wrt.name}")
        tau = lobatto_points(ncp)
        generate_finite_elements(wrt, nfe)
        generate_colloc_points(wrt, tau.tolist())
        wrt.get_discretization_info().update(
            scheme="LOBATTO", nfe=len(wrt.get_finite_elements()) - 1, ncp=ncp, tau_points=tau
        )
        expand_components(model)
        for derivative in derivatives:
            _link(derivative, wrt, integration_matrix(tau, tau))


def _link(derivative: Any, depth: Any, matrix: Array) -> None:
    """Tie one state to its derivative, and make the derivative an ordinary variable."""
    state, block = derivative.get_state_var(), derivative.parent_block()
    labels, equations = list(depth), pyo.ConstraintList()
    block.add_component(f"{derivative.local_name}_disc_eq", equations)
    paths = zip(along(state, depth), along(derivative, depth), strict=True)
    for x, slope in paths:
        for low, high in pairwise(range(0, len(labels), len(matrix) - 1)):
            width = labels[high] - labels[low]
            for k, row in enumerate((width * matrix[1:]).tolist(), start=1):
                rise = sum(a * slope[low + j] for j, a in enumerate(row))
                equations.add(x[low + k] == x[low] + rise)
    block.reclassify_component_type(derivative, pyo.Var)
