"""The learned field behind scikit-learn's interface."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from xorkit.arrays import Array
from xorkit.errors import require_count, require_number
from xorkit.flow.field import Field
from xorkit.flow.training import jittered, require_size, train


class FlowClassifier(ClassifierMixin, BaseEstimator):
    """Two classes told apart by where ṡ = tanh(Ws + b) carries them.

    The state s is the standardised features and `added` zeros, and its last coordinate at
    `depth` is the logit. W and b are constant on each of `layers`. Training minimises their
    energy plus `penalty` times the mean squared shortfall from a margin of 1, from `starts`
    random fields. With 200 rows or fewer, each row is replaced by copies at a distance of
    `jitter` standard deviations around it, which smooths the boundary.

    Fitting sets `classes_`, `scaler_`, `field_`, `reintegration_error_` and `support_`, the
    indices of the rows that were in the final program.
    """

    def __init__(
        self,
        *,
        added: int = 1,
        layers: int = 4,
        depth: float = 3.0,
        penalty: float = 80.0,
        jitter: float = 0.35,
        starts: int = 4,
        random_state: Any = 0,
    ) -> None:
        self.added = added
        self.layers = layers
        self.depth = depth
        self.penalty = penalty
        self.jitter = jitter
        self.starts = starts
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, progress: Callable[[str], object] | None = None
    ) -> Self:
        """Learn the field, telling `progress` of each solve. Raises SolveError if it fails."""
        require_count("added", self.added, 0, 3)
        require_count("layers", self.layers, 1, 8)
        require_count("starts", self.starts, 1, 100)
        require_number("depth", self.depth, 0.1, 100)
        require_number("penalty", self.penalty, 0.001, 1e6)
        require_number("jitter", self.jitter, 0, 1)
        points, labels = validate_data(self, X, y, dtype=float)
        require_size(*points.shape)
        if len(classes := np.unique(labels)) != 2:
            raise ValueError(
                f"Only binary classification is supported: y has {len(classes)} class(es), not 2"
            )
        random, scaler = check_random_state(self.random_state), StandardScaler()
        scaled, rows = jittered(np.asarray(scaler.fit_transform(points)), self.jitter, random)
        shape = (self.layers, width := points.shape[1] + self.added)
        starts = [
            Field(random.normal(0, 0.5, (*shape, width)), random.normal(0, 0.5, shape), self.depth)
            for _ in range(self.starts)
        ]
        signs = np.where(labels[rows] == classes[1], 1.0, -1.0)
        fit = train(scaled, signs, starts, self.penalty, progress or (lambda _: None))
        self.classes_, self.scaler_, self.field_ = classes, scaler, fit.field
        self.reintegration_error_ = fit.reintegration_error
        self.support_ = np.unique(rows[fit.support])
        return self

    def states(self, X: ArrayLike, t: ArrayLike) -> Array:
        """The state of each row at the depths t (k,): shape (k, rows, features + added)."""
        check_is_fitted(self, "field_")
        return self.field_.flow(self.scaler_.transform(validate_data(self, X, reset=False)), t)

    def decision_function(self, X: ArrayLike) -> Array:
        """The logits, from integrating the field. Positive means `classes_[1]`."""
        check_is_fitted(self, "field_")
        return self.states(X, [self.field_.depth])[0, :, -1]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
