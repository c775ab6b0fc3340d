"""From the numbers that a solver returns back to functions of depth."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from xorkit.arrays import Array


@dataclass(frozen=True, eq=False)
class Piecewise:
    """One polynomial on each element. Called at n depths, it returns shape (n, ...)."""

    ends: Array  # (elements + 1,)
    coefficients: Array  # (elements, degree + 1, ...), in the Legendre basis of each element

    def __call__(self, t: ArrayLike) -> Array:
        t = np.asarray(t, dtype=float)
        element = np.searchsorted(self.ends[1:-1], t)
        low, high = self.ends[element], self.ends[element + 1]
        degree = self.coefficients.shape[1] - 1
        basis = legendre.legvander(2 * (t - low) / (high - low) - 1, degree)
        values = np.einsum("nk,nk...->n...", basis, self.coefficients[element.ravel()])
        return values.reshape(t.shape + values.shape[1:])


def _lagrange(nodes: Array) -> Array:
    """Column j holds the Lagrange polynomial ℓⱼ on nodes in [0, 1], in the Legendre basis.

    Powers of t would do in exact arithmetic, but lose digits as the degree grows.
    """
    return np.linalg.inv(legendre.legvander(2 * nodes - 1, len(nodes) - 1)).astype(float)


def integration_matrix(nodes: Array, limits: Array) -> Array:
    """A[k, j] = ∫ ℓⱼ from 0 to limits[k]. With a limit of 1, these are quadrature weights."""
    integrals = legendre.legint(_lagrange(nodes), lbnd=-1, scl=0.5)
    return legendre.legval(2 * limits - 1, integrals).T.astype(float)


def along(component: Any, depth: Any) -> list[list[Any]]:
    """A component's entries in order of depth: one list for each value of its other indices."""
    sets = list(component.index_set().subsets())
    place = [s is depth for s in sets].index(True)
    return [
        [component[*rest[:place], t, *rest[place:]] for t in depth]
        for rest in product(*sets[:place], *sets[place + 1 :])
    ]


def _nodes(depth: Any, *, state: bool) -> tuple[Array, Array, Any]:
    """The element ends, the nodes within [0, 1], and each node's position in `depth`."""
    info = depth.get_discretization_info()
    if "tau_points" not in info:
        raise ValueError(f"{depth.name} has no collocation points: discretize the model first")
    # Pyomo rounds the labels in `depth` to six decimals; `tau_points` holds the true nodes.
    tau, ends = np.array(info["tau_points"]), np.array(depth.get_finite_elements(), dtype=float)
    stride = (len(depth) - 1) // (len(ends) - 1)
    # Only Lobatto collocates at the left end. Elsewhere a control there means nothing.
    first = 0 if state or info["scheme"] == "LOBATTO" else 1
    return ends, tau[first:], stride * np.arange(len(ends) - 1)[:, None] + range(first, len(tau))


def rebuild(variable: Any, depth: Any, *, control: bool = False) -> Piecewise:
    """The function of depth that a solved variable stands for.

    A state is interpolated through each element's left end and its collocation points, a
    control through the collocation points alone. Other indices follow depth in the result.
    """
    ends, tau, places = _nodes(depth, state=not control)
    values = np.array([[v.value for v in path] for path in along(variable, depth)], dtype=float)
    shape = [len(s) for s in variable.index_set().subsets() if s is not depth]
    at_nodes = values.T[places].reshape(*places.shape, *shape)
    return Piecewise(ends, np.einsum("kj,ej...->ek...", _lagrange(tau), at_nodes))


def rebuild_costate(constraint: Any, depth: Any, duals: Any) -> Piecewise:
    """The costate p(t) of the equations ẋ == f, with the convention H = cost + pᵀf.

    The dual of the equation at a collocation point is p there times its quadrature weight.
    """
    ends, tau, places = _nodes(depth, state=False)
    weights = np.zeros(len(depth))
    np.add.at(weights, places, np.diff(ends)[:, None] * integration_matrix(tau, np.ones(1)))
    values = np.array([[duals.get(c) for c in path] for path in along(constraint, depth)], float)
    at_nodes = values.T[places] / weights[places, None]
    return Piecewise(ends, np.einsum("kj,ej...->ek...", _lagrange(tau), at_nodes))
