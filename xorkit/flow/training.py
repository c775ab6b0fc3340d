"""From labelled points to a field whose true flow agrees with the solver's."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xorkit.arrays import Array
from xorkit.collocation import Mesh, solve
from xorkit.errors import SolveError
from xorkit.flow.field import Field
from xorkit.flow.model import build_model, read_field

MAX_ROWS = 3000
MAX_FEATURES = 8
TOLERANCE = 1e-3

_SAMPLE = 80  # rows on which the random starts are tried
_MESHES = ((1, 1), (1, 2), (1, 3), (2, 3), (4, 3))  # elements in a layer, points in an element
_OPTIONS = {
    "tol": 1e-5,
    "max_iter": 150,
    # These programs are well scaled and need few digits, so MUMPS may take less care.
    "mumps_scaling": 0,
    "mumps_permuting_scaling": 0,
    "mumps_pivot_order": 6,
    "mumps_pivtol": 1e-10,
    "mumps_mem_percent": 50,
}
_WARM = {**_OPTIONS, "mu_init": 1e-5}
# A start is only a candidate, judged by its true flow, so Ipopt returns it after 45 iterations.
_START = {
    **_OPTIONS,
    "acceptable_iter": 45,
    **{f"acceptable_{test}tol": 1e20 for test in ("", "constr_viol_", "compl_inf_", "dual_inf_")},
}


@dataclass(frozen=True, eq=False)
class Fit:
    field: Field
    reintegration_error: float  # largest gap between a claimed logit and the true one
    support: NDArray[np.bool_]  # which rows were in the last program


def require_size(rows: int, features: int) -> None:
    """Refuse a table that would take more than about ten minutes."""
    if features > MAX_FEATURES:
        raise ValueError(f"{features} features are past the limit of {MAX_FEATURES}")
    # The work for each row grows with about the square of the state's width.
    if rows > (limit := min(MAX_ROWS, 9 * MAX_ROWS // (features + 1) ** 2)):
        raise ValueError(f"{rows:,} rows are past the limit of {limit:,} for {features} features")


def jittered(
    points: Array, distance: float, random: np.random.RandomState
) -> tuple[Array, NDArray[np.intp]]:
    """The points to train on, in random order, and the row that each comes from.

    A row becomes opposite pairs of copies, so its mean is kept: two pairs at right angles in a
    table of up to 100 rows, one pair in a table of up to 200, and just itself in a larger one.
    """
    count, features = points.shape
    shifts = np.zeros((count, features, 1))
    if distance and (pairs := min(2, features, 200 // count)):
        directions = np.linalg.qr(random.normal(size=(count, features, pairs))).Q
        shifts = distance * np.concatenate([directions, -directions], axis=2)
    copies, rows = np.divmod(random.permutation(count * shifts.shape[2]), count)
    return points[rows] + shifts[rows, :, copies], rows


def train(
    points: Array,
    labels: Array,
    starts: list[Field],
    penalty: float,
    progress: Callable[[str], object],
) -> Fit:
    """Minimise energy + penalty · mean(slack²) from each start, and refine the best.

    The rows must be in random order. Raises SolveError if no start gives a field to trust.
    """

    def objective(field: Field) -> float:
        slack = np.maximum(0, 1 - labels * field.logits(points))
        return field.energy + penalty * float(np.mean(slack**2))

    # Each class keeps its share of the sample, so a rare class is never left out.
    classes = [np.flatnonzero(labels == label) for label in (-1, 1)]
    sample = np.concatenate([rows[: -(-_SAMPLE * len(rows) // len(labels))] for rows in classes])

    def on_sample(start: Field, level: int) -> Field:
        return _improve(points[sample], labels[sample], start, penalty / len(sample), level)[0]

    candidates = []
    for number, start in enumerate(starts, 1):
        progress(f"Start {number} of {len(starts)}")
        with suppress(SolveError):
            candidates.append(on_sample(start, level=0))
    for field in sorted(candidates, key=objective):
        with suppress(SolveError):
            # A start may have leant on its coarse mesh. That is cheapest to undo on the sample.
            return _refine(points, labels, on_sample(field, level=1), penalty, progress)
    raise SolveError(
        f"none of {len(starts)} starts gave a field whose true flow is within {TOLERANCE:g} "
        "of the solver's; try another seed, or a smaller penalty"
    )


def _improve(
    points: Array, labels: Array, start: Field, price: float, level: int
) -> tuple[Field, Array]:
    """One solve on the mesh of that level: the field, and the logits that it claims."""
    elements, nodes = _MESHES[level]
    mesh = Mesh("legendre", elements * len(start.W), nodes)
    model = build_model(points, labels, start, price, mesh)
    solve(model, _WARM if level else _START)
    return read_field(model)


def _refine(
    points: Array, labels: Array, field: Field, penalty: float, progress: Callable[[str], object]
) -> Fit:
    """Solve on the rows near the margin, adding rows and elements until nothing is missed.

    A row beyond its margin has no slack and no pull on the weights, so it can stay outside.
    """
    margins, support, level = labels * field.logits(points), np.zeros(len(labels), bool), 1
    while level < len(_MESHES):
        support |= margins < max(1, margins.min()) + 0.03
        progress(f"Refining on {support.sum()} of {len(labels)} rows")
        price = penalty / len(labels)
        field, claimed = _improve(points[support], labels[support], field, price, level)
        logits = field.logits(points)
        margins, error = labels * logits, float(np.abs(claimed - logits[support]).max())
        if not error <= TOLERANCE:
            level += 1
        elif (margins[~support] >= 1 - TOLERANCE).all():
            return Fit(field, error, support)
    raise SolveError("the true flow differs from the solver's on every mesh")
