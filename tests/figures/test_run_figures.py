"""What plot_run and plot_network draw."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from scipy.special import expit

from xorkit.blackbox import Generation, Result
from xorkit.evolution import Network, Run, parity
from xorkit.figures import plot_network, plot_run
from xorkit.figures.style import BLUE, ORANGE

GENOME = (1.0, -2.0, 3.0, -4.0, 5.0, -6.0, 7.0, -8.0, 0.5)
HISTORY = (
    Generation(10, 0, 10, 6.0, 0.9, 1.5, 0.9, (0.0,) * 9),
    Generation(20, 0, 10, 3.0, 0.5, 0.8, 0.5, GENOME),
    Generation(40, 1, 20, 5.0, 0.7, 1.2, 0.5, GENOME),
)
RUN = Run(Network(), "standard", 1, 40, None, HISTORY)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def curves(ax):
    return {line.get_label(): list(line.get_ydata()) for line in ax.lines}


def test_a_weight_that_rounds_to_zero_has_no_minus_sign():
    diagram = plot_network(Network(), np.full(9, -0.004)).axes[0]
    numbers = [text.get_text() for text in diagram.texts if "0.00" in text.get_text()]
    assert len(numbers) == 9 and "-" not in "".join(numbers)


def test_each_curve_of_a_run_is_drawn_under_its_own_name():
    error, step, population = plot_run(RUN).axes
    assert curves(error) == {
        "best": [0.9, 0.5, 0.7],
        "median": [1.5, 0.8, 1.2],
        "optimum $E^*$": pytest.approx([2.162140e-4] * 2),
    }
    assert (step.get_ylabel(), *curves(step).values()) == ("step size", [6, 3, 5])
    assert (population.get_ylabel(), *curves(population).values()) == ("population", [10, 10, 20])
    for ax in (error, step, population):
        assert list(ax.lines[0].get_xdata()) == [10, 20, 40]
        assert [line[0, 0] for line in ax.collections[0].get_segments()] == [20]
    assert "restart" in [text.get_text() for text in error.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("values", "scale"),
    [([9, 1e-9], "log"), ([9, -4], "linear"), ([0, 0], "linear"), ([np.inf, 2], "log"),
     ([np.inf, np.inf], "linear")],
)  # fmt: skip
@pytest.mark.filterwarnings("error")
def test_a_black_box_result_is_drawn_whatever_its_values(values, scale):
    history = tuple(Generation(i, 0, 1, 1.0, v, v, v, (0.0,)) for i, v in enumerate(values, 1))
    result = Result("random", 1, 2, None, history)
    ax = plot_run(result).axes[0]
    assert curves(ax) == {"best": values, "median": values} and ax.get_yscale() == scale
    low, high = ax.get_ylim()
    assert all(low <= value <= high for value in values if value < np.inf)
    with pytest.raises(ValueError, match="Run of a network"):
        plot_run(result, network=True)


def test_each_weight_is_drawn_and_written_on_its_own_edge():
    diagram = plot_network(Network(), GENOME).axes[0]
    x1, x2, s1, s2, out = (0, 0.75), (0, 0.25), (1, 0.75), (1, 0.25), (2, 0.5)
    weights = {(x1, s1): 1, (x2, s1): -2, (x1, s2): -4, (x2, s2): 5, (s1, out): 7, (s2, out): -8}
    lines = {tuple(map(tuple, line.get_xydata())): line for line in diagram.lines}
    texts = {text.get_text(): text for text in diagram.texts}
    assert lines.keys() == weights.keys()
    for (a, b), weight in weights.items():
        style = lines[a, b].get_color(), lines[a, b].get_linestyle()
        assert style == ((BLUE, "-") if weight > 0 else (ORANGE, "--"))
        x, y = texts[f"${weight:+.2f}$"].get_position()
        assert a[0] < x < b[0] and y == pytest.approx(a[1] + (x - a[0]) * (b[1] - a[1]))
    assert [texts[f"bias ${bias:+.2f}$"].xy for bias in (3, -6, 0.5)] == [s1, s2, out]


def test_the_surfaces_under_a_run_are_those_of_its_best_network():
    panels = {ax.get_title(): ax for ax in plot_run(RUN, network=True).axes}
    x1, x2 = np.meshgrid(*[np.linspace(-0.3, 1.3, 151)] * 2)
    s1, s2 = expit(x1 - 2 * x2 + 3), expit(-4 * x1 + 5 * x2 - 6)
    output = expit(7 * s1 - 8 * s2 + 0.5)
    for title, surface in {
        "hidden unit $s_1$": s1,
        "hidden unit $s_2$": s2,
        "output": output,
    }.items():
        image = panels[title].images[0]
        assert np.allclose(image.get_array(), surface) and image.origin == "lower"
        assert {
            to_hex(points.get_facecolor()[0]): points.get_offsets().tolist()
            for points in panels[title].collections[-2:]
        } == {ORANGE: [[0, 0], [1, 1]], BLUE: [[0, 1], [1, 0]]}


def test_a_network_of_three_inputs_has_a_diagram_only():
    (diagram,) = plot_network(Network(parity(3), 4), np.ones(21)).axes
    assert len(diagram.lines) == 3 * 4 + 4
