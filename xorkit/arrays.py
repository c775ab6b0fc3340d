"""The array type that the package passes around."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def frozen(values: ArrayLike) -> Array:
    """A read-only copy, so that a constant or a frozen dataclass cannot be edited in place."""
    array = np.array(values, dtype=float)
    array.setflags(write=False)
    return array
