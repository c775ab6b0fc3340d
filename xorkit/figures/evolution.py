"""The figures of a search and of the network that it found."""

from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from xorkit.arrays import Array
from xorkit.blackbox import Result
from xorkit.evolution import Network, Run
from xorkit.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, draw_classes, draw_surface


def plot_run(run: Result, *, network: bool = False) -> Figure:
    """Error, step size and population against evaluations; with `network`, the result below."""
    if network and not isinstance(run, Run):
        raise ValueError(f"network=True needs the Run of a network, not {run!r}")
    figure = plt.figure(figsize=(6.4, 8.6 if network else 4.4), layout="constrained")
    parts = figure.subfigures(2, 1, squeeze=False).ravel() if network else [figure]
    _draw_history(parts[0], run)
    if network and isinstance(run, Run):
        _draw_network(parts[1], run.network, run.x)
    return figure


def plot_network(network: Network, genome: Array) -> Figure:
    """The network with its weights and, if it has two inputs, its hidden and output surfaces."""
    figure = plt.figure(figsize=(6.4, 4.6 if network.hidden < 3 else 5.2), layout="constrained")
    _draw_network(figure, network, np.asarray(genome))
    return figure


def _draw_history(figure: FigureBase, run: Result) -> None:
    error, step, population = figure.subplots(3, sharex=True, height_ratios=[2.4, 1, 1])
    spent = [g.evaluations for g in run.history]
    style = {"marker": "." if len(spent) < 30 else "", "lw": 1.2}
    error.plot(spent, [g.median for g in run.history], c=PURPLE, label="median", **style)
    error.plot(spent, [g.best for g in run.history], c="#222222", label="best", **style)
    error.set_yscale("log" if 0 <= run.fun < np.inf and run.history[0].best > 0 else "linear")
    if optimum := getattr(run, "optimum", None):
        error.axhline(optimum, color=GREEN, ls="--", lw=1, label="optimum $E^*$")
    step.semilogy(spent, [g.step_size for g in run.history], c="#222222", **style)
    population.step(spent, [g.population for g in run.history], c="#222222", **style)
    restarts = [a.evaluations for a, b in pairwise(run.history) if a.restart != b.restart]
    for ax in (error, step, population) if restarts else ():
        span = ax.get_xaxis_transform()
        ax.vlines(restarts, 0, 1, GREY, ":", lw=1, transform=span, label="restart")
    error.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    error.set_ylabel("error $E$" if isinstance(run, Run) else "value")
    step.set_ylabel("step size")
    population.set(xlabel="evaluations", ylabel="population", xlim=(0, None))
    population.set_ylim(0, 1.15 * max(g.population for g in run.history))
    figure.align_ylabels()


def _draw_network(figure: FigureBase, network: Network, genome: Array) -> None:
    points, targets = network.table.inputs, network.table.targets
    if points.shape[1] != 2:
        _draw_diagram(figure.add_subplot(), network, genome)
        return
    shown = min(network.hidden, 4)
    grid = figure.add_gridspec(2, shown + 1, height_ratios=[max(1, shown - 1), 1])
    _draw_diagram(figure.add_subplot(grid[0, :]), network, genome)
    low, high = points.min() - 0.3, points.max() + 0.3
    for j in range(shown + 1):

        def activation(x: Array, j: int = j) -> Array:
            return network.layers(genome, x)[0][j] if j < shown else network.outputs(genome, x)

        ax = figure.add_subplot(grid[1, j])
        image = draw_surface(ax, activation, (low, high, low, high), values=(0, 1))
        draw_classes(ax, points, targets)
        ax.set_title(f"hidden unit $s_{j + 1}$" if j < shown else "output")
        ax.locator_params(integer=True)
    figure.colorbar(image, cax=ax.inset_axes((1.05, 0, 0.06, 1)), ticks=[0, 0.5, 1])


def _draw_diagram(ax: Axes, network: Network, genome: Array) -> None:
    """Units as discs and weights as lines: solid if positive, dashed if negative."""
    inputs, hidden = network.table.inputs.shape[1], network.hidden
    units = genome[: -hidden - 1].reshape(hidden, inputs + 1)
    heights = [(np.arange(n)[::-1] + 0.5) / n for n in (inputs, hidden, 1)]
    few, small = max(inputs, hidden) <= 4, network.genes <= 13
    box = {"fc": "white", "ec": "none", "pad": 1}
    for layer, matrix in enumerate([units, genome[None, -hidden - 1 :]]):
        for (j, i), w in np.ndenumerate(matrix[:, :-1]):
            y0, y1 = heights[layer][i], heights[layer + 1][j]
            color, style = (BLUE, "-") if w > 0 else (ORANGE, "--")
            ax.plot(
                [layer, layer + 1], [y0, y1], style, c=color, lw=0.3 + 2 * abs(w) / network.bound
            )
            if small:
                along = 0.3 if hidden < 3 else 0.5 if layer else 0.72 if i else 0.28
                at = (layer + along, float(y0 + along * (y1 - y0)))
                ax.text(*at, f"${w:+z.2f}$", ha="center", va="center", size=10, bbox=box)
        for y, bias in zip(heights[layer + 1], matrix[:, -1], strict=True) if small else ():
            ax.annotate(
                f"bias ${bias:+z.2f}$", (layer + 1, y), (0, 17 if y >= 0.5 else -24),
                textcoords="offset points", ha="center", size=10, bbox=box,
            )  # fmt: skip
    for layer, (letter, ys) in enumerate(zip("xso", heights, strict=True)):
        ax.scatter([layer] * len(ys), ys, 620 if few else 40, "white", ec="#222222", zorder=3)
        for j, y in enumerate(ys if few else (), 1):
            name = "out" if letter == "o" else f"${letter}_{j}$"
            ax.text(layer, y, name, ha="center", va="center", zorder=4)
    ax.set(xlim=(-0.3, 2.3), ylim=(0, 1))
    ax.set_axis_off()
