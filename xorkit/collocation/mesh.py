"""The mesh, and how it turns a Pyomo.DAE model into a finite program."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyomo.environ as pyo

from xorkit.arrays import Array
from xorkit.collocation.lobatto import Lobatto
from xorkit.errors import require_count

SCHEMES = ("legendre", "radau", "lobatto")
MAX_ELEMENTS = 256
MAX_BUILT_IN_POINTS = 8
MAX_LOBATTO_POINTS = 20


@dataclass(frozen=True)
class Mesh:
    """Equal elements with `points` collocation points each, and an end at each of `breaks`.

    A break is a depth at which the solution has a kink. It splits the element that holds it.
    """

    scheme: str = "legendre"
    elements: int = 32
    points: int = 4
    breaks: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.scheme not in SCHEMES:
            raise ValueError(f"scheme must be one of {', '.join(SCHEMES)}, not {self.scheme!r}")
        require_count("elements", self.elements, 1, MAX_ELEMENTS)
        if self.scheme == "lobatto":
            require_count("points of a Lobatto element", self.points, 2, MAX_LOBATTO_POINTS)
            return
        if isinstance(self.points, int | np.integer) and self.points > MAX_BUILT_IN_POINTS:
            raise ValueError(
                f"Pyomo's {self.scheme} scheme loses digits to round-off above "
                f"{MAX_BUILT_IN_POINTS} points, so {self.points} are refused; "
                "use more elements, or the lobatto scheme"
            )
        require_count("points", self.points, 1, MAX_BUILT_IN_POINTS)


def _element_ends(mesh: Mesh, start: float, stop: float) -> Array:
    ends = np.linspace(start, stop, mesh.elements + 1)
    # Pyomo labels points by depth to six decimals, and silently merges those that collide.
    narrowest = 2e-6 * mesh.points**2
    if ends[1] - ends[0] < narrowest:
        raise ValueError(
            f"{mesh.elements} elements of {mesh.points} points do not fit in a depth of "
            f"{stop - start:g}, because Pyomo rounds depths to six decimals; use fewer"
        )
    for depth in mesh.breaks:
        if not start <= depth <= stop:
            raise ValueError(
                f"the break at {depth!r} lies outside the depths {start:g} to {stop:g}"
            )
        if np.abs(ends - depth).min() >= narrowest:
            ends = np.sort(np.append(ends, depth))
    return ends


def discretize(model: Any, mesh: Mesh) -> None:
    """Apply collocation, in place, to a model whose ContinuousSet is `model.t`."""
    if model.t.get_discretization_info():
        raise ValueError("this model is already discretized; build a new one for another mesh")
    # Left to itself, Pyomo would round the ends too, and for some counts lose an element.
    for end in _element_ends(mesh, *model.t.bounds())[1:-1].tolist():
        model.t.add(end)
    model.t._fe = list(model.t)
    model.t.set_changed(True)
    size = {"wrt": model.t, "nfe": len(model.t) - 1, "ncp": mesh.points}
    if mesh.scheme == "lobatto":
        Lobatto().apply_to(model, **size)
    else:
        scheme = f"LAGRANGE-{mesh.scheme.upper()}"
        pyo.TransformationFactory("dae.collocation").apply_to(model, scheme=scheme, **size)
