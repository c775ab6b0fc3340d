"""The four XOR samples in the ±1 coding, and three noisy clouds labelled in the same way."""

import numpy as np

from xorkit.arrays import Array, frozen

XOR_POINTS = frozen([[-1, -1], [-1, 1], [1, -1], [1, 1]])
XOR_LABELS = frozen([-1, 1, 1, -1])


def noisy_xor(count: int, seed: int, noise: float = 0.4) -> tuple[Array, Array]:
    """The four corners in turn, plus normal noise of that standard deviation."""
    corner = np.arange(count) % 4
    scatter = np.random.default_rng(seed).normal(0, noise, (count, 2))
    return XOR_POINTS[corner] + scatter, XOR_LABELS[corner]


def rings(count: int, seed: int, noise: float = 0.08) -> tuple[Array, Array]:
    """scikit-learn's circles: radius 0.4 (label +1) inside radius 1 (label −1)."""
    from sklearn.datasets import make_circles  # here, so that only its users wait for it

    points, inner = make_circles(count, noise=noise, factor=0.4, random_state=seed)
    return points, 2.0 * inner - 1


def moons(count: int, seed: int, noise: float = 0.2) -> tuple[Array, Array]:
    """scikit-learn's two interleaved half circles."""
    from sklearn.datasets import make_moons

    points, lower = make_moons(count, noise=noise, random_state=seed)
    return points, 2.0 * lower - 1
