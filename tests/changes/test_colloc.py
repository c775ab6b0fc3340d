"""Chapter 15 on a reader's own files, each made here from known rates by another integrator."""

import re

import numpy as np
import pytest
from chapters import code_cells, load, read, tags
from scipy.integrate import solve_ivp
from scipy.optimize import curve_fit

from xorkit import SolveError

RATES = np.array([0.9, 0.045, 0.6, 0.012])
NOISE = np.random.default_rng(0).normal(size=12)


def predators(t, x):
    a = RATES
    return [x[0] * (a[0] - a[1] * x[1]), x[1] * (a[3] * x[0] - a[2])]


def write(path, header, times, values):
    rows = [[f"{v:.12g}" for v in row] for row in np.column_stack([times, values])]
    for row, column in [(0, 1), (4, 2), (5, 2), (9, 1), (-1, 2)]:
        rows[row][column] = ""
    path.write_text("\n".join(map(",".join, [header, *rows])), "utf-8-sig", newline="\r\n")
    return str(path)


def record(slope, start, last, count=25):
    """Exact values at uneven times, with one long gap."""
    times = np.delete(np.linspace(0, last, count), [12, 13])
    times[1:-1] += np.random.default_rng(0).uniform(-0.3, 0.3, count - 4) * last / count
    found = solve_ivp(slope, (0, last), start, t_eval=times, rtol=1e-11, atol=1e-13)
    return times, found.y.T


def save(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%.8g", ";", header=header, comments="")
    return str(path)


def texts_field(word):
    prose = "\n".join(cell.source for cell in read(15).cells)
    (field,) = (code for code in re.findall(r"```python\n(.*?)```", prose, re.S) if word in code)
    return field


def fit(path, field=None, **parameters):
    """The chapter's names after its fit of this file, with `field` rewritten if one is given."""
    names = load(15, "record", DATA=path, **parameters)
    for cell in code_cells(read(15)):
        if {"method", "field", "fit"} & tags(cell):
            exec(field if field and "field" in tags(cell) else cell.source, names)
    return names


def test_the_chapter_follows_its_file(changed, tmp_path):
    times, values = record(predators, [30, 8], 18)
    path = write(tmp_path / "ponds.csv", ["day", "$fry_", "pike $"], 365 * times, 1000 * values)
    shown = changed(15, DATA=path, lengths=(8, 20), starts=2, hidden=3)
    printed = [float(rate) for rate in re.findall(r"= (\S+) ±", shown)]
    assert printed == pytest.approx(RATES / 365 / [1, 1000, 1, 1000], rel=5e-3)
    assert re.search(r"\| 20 \| \d of 2 \| 2 of 2 \| 2 of 2 \| 1 of 1 \|", shown)
    assert not re.search("explains little|raise pieces|sign changed|pelts|lynx", shown)


@pytest.mark.parametrize(
    ("origin", "tick", "units"), [(1.7e9, 3e7, [1e9, 1e-6]), (0, 1e-6, [1, 1])]
)
def test_rates_come_out_in_the_files_units(tmp_path, origin, tick, units):
    times, values = record(predators, [30, 8], 18)
    path = write(tmp_path / "a.csv", ["t", "a", "b"], origin + tick * times, values * units)
    scaled = fit(path)["rates"] * tick * [1, units[1], 1, units[0]]
    assert scaled == pytest.approx(RATES, rel=1e-3)


def test_three_series_that_start_at_zero(tmp_path):
    times, values = record(
        lambda t, x: [-0.03 * x[0], 0.03 * x[0] - 0.01 * x[1], 0.01 * x[1]], [500, 0, 0], 200
    )
    path = write(tmp_path / "a.csv", ["t", "a", "b", "c"], times, values)
    with pytest.raises(ValueError, match="rewrite field for the 3 series"):
        fit(path)
    field = "def field(x, j, k):\n    return [-j * x[0], j * x[0] - k * x[1], k * x[1]]"
    assert fit(path, field)["rates"] == pytest.approx([0.03, 0.01], rel=1e-5)


def test_negative_values_and_a_parameter_that_is_no_plain_factor(tmp_path):
    times, values = record(lambda t, x: [x[1], -40 * np.sin(x[0] / 300)], [500, 0], 60)
    field = "def field(x, pull, arm=200):\n    return [x[1], -pull * pyo.sin(x[0] / arm)]"
    names = fit(write(tmp_path / "a.csv", ["t", "x", "v"], times, values), field)
    assert names["rates"] == pytest.approx([40, 300], rel=1e-3)


def test_standard_errors_are_those_of_a_straight_line():
    names = load(15, "method")
    (cell,) = (c for c in code_cells(read(15)) if "def standard_errors" in c.source)
    exec(cell.source, names)
    t = np.arange(12.0)
    z = 3 - 0.4 * t + np.random.default_rng(0).normal(0, 0.2, 12)
    (slope, start), covariance = np.polyfit(t, z, 1, cov=True)
    first, p, _ = names["collocate"](lambda z, p: p, [1], t, z[:, None])
    assert [*first, *p] == pytest.approx([start, slope])
    found = names["standard_errors"](lambda z, p: p, first, p, t, z[:, None])
    assert found == pytest.approx([covariance[0, 0] ** 0.5], rel=1e-5)


def test_a_parameter_that_moves_nothing_is_not_settled(tmp_path):
    t = np.arange(8.0)
    path = save(tmp_path / "a.csv", "t;x", t, np.exp(-0.3 * t + NOISE[:8] / 20))
    names = fit(path, "def field(x, k, idle):\n    return [-k * x]")
    slope = np.polyfit(t, -0.3 * t + NOISE[:8] / 20, 1)[0]
    assert names["rates"][0] == pytest.approx(-slope, rel=1e-4)
    assert "does not settle idle:" in " ".join(names["remarks"])


def test_a_wild_flow_is_given_up():
    names = load(15, "method")
    with pytest.raises(SolveError, match="far faster"):
        names["flow"](names["predation"], [1, 1], [1e6] * 4, [0, 1])
    with pytest.raises(SolveError):
        names["flow"](names["predation"], [1, 1], [1, -1, 1, 1], [0, 9])


def test_a_hopeless_start_is_given_up():
    def kinked(z, p):
        return [abs(p[0]) + 1]

    with pytest.raises(SolveError, match="hopeless"):
        load(15, "method")["collocate"](kinked, [0.7], np.arange(4.0), np.zeros((4, 1)))


def test_first_guess_is_the_bottom_of_the_bowl():
    names = load(15, "method")
    z = names["made"][:21]
    hares, lynxes = np.exp(z[1:].T) / 2 + np.exp(z[:-1].T) / 2
    minus_beta, alpha = np.polyfit(lynxes, np.diff(z[:, 0]), 1)
    delta, minus_gamma = np.polyfit(hares, np.diff(z[:, 1]), 1)
    found = names["first_guess"](names["predation"], [1] * 4, np.arange(21.0), z)
    assert found == pytest.approx([alpha, -minus_beta, -minus_gamma, delta], rel=1e-5)


def test_an_early_outbreak_with_a_false_valley(tmp_path):
    def logistic(t, start, r, K):
        return np.log(K / (1 + (K / start - 1) * np.exp(-r * t)))

    t = np.arange(12.0)
    logs = logistic(t, 5, 0.55, 1000) + 0.15 * NOISE[:12]
    right, covariance = curve_fit(logistic, t, logs, [5, 0.55, 1000])
    names = fit(save(tmp_path / "a.csv", "day;cases", t, np.exp(logs)), texts_field("K="))
    assert names["rates"] == pytest.approx(right[1:], rel=1e-3)
    assert names["doubts"] == pytest.approx(np.diag(covariance)[1:] ** 0.5, rel=1e-2)
    assert max(fit.loss for fit in names["fits"].values()) > 2 * names["loss"]
    (remark,) = names["remarks"]
    assert "starts disagree" in remark


def test_a_dose_whose_gut_nobody_measured(tmp_path):
    def blood(t, dose, uptake, removal, start):
        absorbed = dose * uptake / (uptake - removal) * (np.exp(-removal * t) - np.exp(-uptake * t))
        return absorbed + start * np.exp(-removal * t)

    t = np.array([0, 0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])
    found = blood(t, 10, 1.5, 0.1, 0) * (1 + NOISE[:11] / 20)
    right, _ = curve_fit(blood, t, found, [10, 1.5, 0.1, 0])
    path = save(tmp_path / "a.csv", "hour;gut;blood", t, np.nan * t, found)
    with pytest.raises(ValueError, match=r"set UNMEASURED = \{'gut': \.\.\.\}$"):
        load(15, "opening", DATA=path)
    names = fit(path, texts_field("gut"), UNMEASURED={"gut": 20})
    assert names["rates"] == pytest.approx(right[1:3], rel=1e-3)


def test_an_emptying_gut_does_not_flatten_the_picture(tmp_path):
    t = np.array([0.5, 1, 2, 4, 8, 12, 24])
    blood = 10 * (np.exp(-t / 10) - np.exp(-t)) * (1 + NOISE[:7] / 50)
    path = save(tmp_path / "a.csv", "hour;gut;blood", t, np.nan * t, blood)
    names = fit(path, texts_field("gut"), UNMEASURED={"gut": 20})
    for cell in [cell for cell in code_cells(read(15)) if "picture" in tags(cell)][:2]:
        exec(cell.source.replace("plt.show()", "plt.close()"), names)
    assert blood.min() / 100 < names["ax"].get_ylim()[0] < blood.min()


def test_the_predator_first_gets_a_sentence(tmp_path):
    times, values = record(predators, [30, 8], 18)
    names = fit(save(tmp_path / "a.csv", "t;pike;fry", times, values[:, ::-1]))
    assert names["rates"] == pytest.approx(-RATES[[2, 3, 0, 1]], rel=1e-3)
    assert "sign changed for alpha, beta, gamma, delta. Are the columns" in names["remarks"][-1]


def test_the_mesh_and_the_law_are_each_blamed_only_for_their_own_faults(tmp_path):
    t = np.arange(20.0)
    path = save(tmp_path / "a.csv", "t;x;v", t, np.cos(2.4 * t), -2.4 * np.sin(2.4 * t))
    spring = "def field(x, pull=5):\n    return [x[1], -pull * x[0]]"
    coarse = " ".join(fit(path, spring, pieces=1)["remarks"])
    assert "raise pieces" in coarse and "may not suit" not in coarse

    path = save(tmp_path / "a.csv", "t;x", t, 5 + np.sin(t / 2))
    unsuited = " ".join(fit(path, "def field(x, k):\n    return -k * x")["remarks"])
    assert "may not suit" in unsuited and "streaks" in unsuited and "pieces" not in unsuited


def test_the_fit_and_its_picture_outlive_a_network_that_fails(tmp_path, capsys):
    def learn(t, z):
        if z.shape[1] == 1:
            raise SolveError("planted")
        return names["predation"], names["true_start"], names["true_rates"]

    t = np.arange(8.0)
    path = save(tmp_path / "a.csv", "t;x", t, np.round(9 * np.exp(-t / 2)))
    names = fit(path, "def field(x, k):\n    return [-k * x]")
    for cell in code_cells(read(15)):
        if {"picture", "network"} & tags(cell):
            exec(cell.source.replace("plt.show()", "plt.close()"), names)
            names["learn"] = learn
    assert "No forecast of the file by the network: planted" in capsys.readouterr().out
    assert names["rates"] == pytest.approx([0.5], rel=0.1)
    assert list(names["forecasts"]) == ["rates"] and np.isnan(names["learned"][:2]).all()
    assert names["ax"].get_xlabel().strip() == "t" and names["ax"].get_ylabel().strip() == "x"
