"""Chapters 9 to 11 with other parameters, and chapter 10 with the reader's file."""

import re

import mpmath as mp
import numpy as np
import pytest
from chapters import load

from xorkit.data import noisy_xor

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=(2, 400))


def save(path, header, *columns):
    rows = [";".join(map(str, row)).replace(".", ",") for row in zip(*columns, strict=True)]
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return str(path)


def test_chapter_9(changed):
    shown = changed(9, rows=40, seed=7, layers=2, T=4, penalty=120, trials=1)
    X, y = noisy_xor(5000, 3007)
    bayes = np.mean(((X[:, 0] > 0) != (X[:, 1] > 0)) == (y > 0))
    assert f"| XOR, Bayes rule | {bayes:.1%} | {bayes:.1%} | {bayes:.1%} |" in shown
    states, weights = 10 * 3 * (4 * 5 + 1), 2 * (9 + 3)  # each state has a derivative too
    assert f"{2 * states + weights + 10:,} variables for 10 points" in shown
    assert re.findall(r"(?m)^\| (\d+) \|", shown) == ["30", "120", "480"] and "Skipped" in shown


def test_chapter_10_on_a_file_with_traps(changed, tmp_path):
    wild = np.where(np.arange(400) == 7, 1e6, NOISE[1])
    columns = 0.5 + (np.arange(400) % 20 == 9), range(400), NOISE[0], wild, ["ok"] * 400
    path = save(tmp_path / "t.csv", "Art;rownames;Größe;$x^$;remark", *columns)
    shown = changed(10, DATA=path, LABEL="art", FEATURES=["2-3", 4], seed=1)

    assert "400 rows\nfeatures: rownames, Größe, $x^$\nlabel: Art\n    0,5: 380 rows\n" in shown
    assert re.search("Note: column 2 .* looks like row numbers.* with FEATURES\n", shown)
    assert "Note: line 9, column 4" in shown and "Read the notes" in shown
    assert "| majority | 95.0% | 95.0% | 89%–98% |" in shown  # Wilson's, for 95 of 100
    assert "no better than the majority" in shown and "penguin" not in shown.lower()


def test_chapter_10_on_a_small_file_that_is_easy(tmp_path):
    size = np.repeat([3, -3], 30) + NOISE[0, :60] / 2
    path = save(tmp_path / "t.csv", "size;Art", size, np.where(size > 0, "Reif", "犬"))
    names = load(10, DATA=path)
    assert names["tested"]["learned field"] == 1
    assert names["intervals"]["learned field"] == pytest.approx((15 / (15 + 1.96**2), 1), abs=1e-4)


@pytest.mark.parametrize(
    ("choices", "advice"),
    [
        ({"DATA": "penguins.csv"}, 'no such file; set DATA = "data/penguins.csv"$'),
        ({"DATA": "data/pengiuns.csv"}, "no such file; check the name.* holds penguins.csv$"),
        ({}, "'ok' is not a number.* with FEATURES.* with LABEL$"),
        ({"LABEL": "b", "FEATURES": 3}, r"as a list, such as \[3\]"),
        ({"LABEL": "b", "FEATURES": [3]}, "needs four rows"),
    ],
)
def test_chapter_10_refuses_a_file_in_one_line(tmp_path, monkeypatch, choices, advice):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/penguins.csv").touch()
    path = save(tmp_path / "t.csv", "a;b;c;d", ["ok", "no"] * 3, [0, 1] * 3, *NOISE[:, :6])
    choices = {"DATA": path} | choices
    with pytest.raises(ValueError, match=advice) as refusal:
        load(10, "opening", **choices)
    assert refusal.value._render_traceback_() == [str(refusal.value)]


def test_chapter_11(changed):
    shown = changed(11, leak=1, T=2, rows=16, races=1, seed=5, lean=0.5)
    features = mp.matrix([[1, mp.tanh(2 * (s + 1)), mp.tanh(2 * (s - 1))] for s in (-2, 0, 2)])
    J = mp.norm(mp.lu_solve(features, [-1, 1, -1])) ** 2 / mp.quad(lambda t: mp.exp(-2 * t), [0, 2])
    for road in ("closed form", "Ipopt", "backpropagation"):
        printed = re.search(rf"\| {road} \| ([\d.]+)", shown)[1]
        assert float(printed) == pytest.approx(float(J), abs=2e-3)
    assert "Of 3 races" in shown and "Skipped" in shown
