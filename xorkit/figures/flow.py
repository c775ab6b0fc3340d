"""The figure of a fitted two-class classifier."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from xorkit.figures.style import BLUE, GREY, ORANGE, draw_classes, draw_surface


def plot_classifier(
    classifier: Any, X: ArrayLike, y: ArrayLike, names: Sequence[str] | None = None
) -> Figure:
    """The logits of each class and, with two features (called `names`), the decision boundary."""
    X, positive = np.asarray(X), np.asarray(y) == classifier.classes_[1]
    planar = X.shape[1] == 2
    figure, axes = plt.subplots(
        1, 1 + planar, figsize=(7.5, 3.4), squeeze=False, layout="constrained"
    )
    logits, ax = classifier.decision_function(X), axes[0, -1]
    bins = np.histogram_bin_edges(logits, 25).tolist()
    bars = [
        ax.hist(logits[~positive], bins, fc="none", ec=ORANGE, hatch="xxx", histtype="stepfilled"),
        ax.hist(logits[positive], bins, color=BLUE, alpha=0.55, histtype="stepfilled"),
    ]
    ax.axvline(0, color=GREY, ls=":", lw=1)
    ax.set(xlabel="logit", ylabel="points")
    ax.locator_params("y", integer=True)
    handles = [patches[0] for _, _, patches in bars]
    if planar:
        ax, pad = axes[0, 0], 0.08 * np.ptp(X, axis=0) + 1e-9
        (left, bottom), (right, top) = X.min(axis=0) - pad, X.max(axis=0) + pad
        draw_surface(ax, classifier.decision_function, (left, right, bottom, top))
        handles = draw_classes(ax, X, positive, size=28)
        ax.set_aspect("auto")
        # Names and labels are the user's text: a $ in them is not mathematics.
        for write, name in zip((ax.set_xlabel, ax.set_ylabel), names or (), strict=False):
            write(name, parse_math=False)
    legend = figure.legend(handles, ["", ""], loc="outside upper center", ncols=2)
    for text, label in zip(legend.get_texts(), classifier.classes_, strict=True):
        text.set(text=str(label), parse_math=False)
    return figure
