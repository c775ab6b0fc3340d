"""The vector field ṡ = tanh(Ws + b), and its true flow."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import solve_ivp

from xorkit.arrays import Array


@dataclass(frozen=True, eq=False)
class Field:
    """W (layers, n, n) and b (layers, n) are constant on equal layers of the depth [0, T]."""

    W: Array
    b: Array
    depth: float

    @property
    def energy(self) -> float:
        """∫₀ᵀ ‖W‖² + ‖b‖² dt."""
        return float(self.depth / len(self.W) * (np.sum(self.W**2) + np.sum(self.b**2)))

    def flow(self, points: ArrayLike, t: ArrayLike) -> Array:
        """Where DOP853 carries points (rows, d) by the depths t (k,): shape (k, rows, n).

        The n − d added dimensions start at 0. The last coordinate at depth T is the logit.
        """
        points, t = np.asarray(points, dtype=float), np.asarray(t, dtype=float)
        if not ((t >= 0) & (t <= self.depth)).all():
            raise ValueError(f"depths must lie between 0 and {self.depth:g}")
        s = np.pad(points, [(0, 0), (0, self.b.shape[1] - points.shape[1])])
        states, ends = np.empty((len(t), *s.shape)), np.linspace(0, self.depth, len(self.W) + 1)
        for W, b, low, high in zip(self.W, self.b, ends, ends[1:], strict=False):
            here = (low <= t) & (t <= high)
            stops, order = np.unique(np.append(t[here], high), return_inverse=True)
            path = solve_ivp(
                lambda _, s, W=W, b=b: np.tanh(s.reshape(-1, len(b)) @ W.T + b).ravel(),
                (low, high),
                s.ravel(),
                method="DOP853",
                t_eval=stops,
                rtol=1e-10,
                atol=1e-10,
            ).y.T.reshape(-1, *s.shape)
            states[here], s = path[order[:-1]], path[-1]
        return states

    def logits(self, points: ArrayLike) -> Array:
        """The last coordinate at depth T, shape (rows,)."""
        return self.flow(points, [self.depth])[0, :, -1]
