"""What `xorkit control` says of bounds, and what it shows while it works."""

import io
import json
import math
from dataclasses import fields, replace

import pytest

from xorkit.cli import main
from xorkit.control import Report
from xorkit.control.checks import failed_checks

CAPPED = "--slope 0.5 --leak 0.7 --depth 8 --elements 8"


@pytest.fixture
def control(capfd):
    def run(flags):
        assert main(["control", "--json", *flags.split()]) == 0
        out, err = capfd.readouterr()
        assert err == ""
        return json.loads(out)

    return run


def test_aligned_elements_reach_the_exact_energy_under_the_logit_bound(control):
    record = control(f"{CAPPED} --align")
    assert record["exact_objective"] == record["lower_bound"] == pytest.approx(97.560319807217)
    assert record["verified"] and record["objective"] == pytest.approx(97.560319807217, rel=1e-8)
    assert record["logit_error"] < 1e-3 and record["weight_error"] < 1e-2
    assert "saturate from depth 3.9854 and 7.6485" in record["notes"][0]
    assert "rest on their bound from 4.9938 to 6.5316. Elements end there" in record["notes"][0]


def test_a_weight_beyond_its_bound_is_not_verified(control):
    record = control("--weight-bound 1.3 --elements 4 --points 2")
    assert record["solved"] and not record["verified"]
    assert record["relative_overshoot"] == pytest.approx(record["max_weight"] / 1.3 - 1)
    assert record["max_weight"] > 1.32 and "--align ends" in record["notes"][0]
    assert "overshoots a bound" in record["notes"][1]


def test_the_failed_check_is_named_with_a_cure_that_works(capfd):
    assert main(["control", *CAPPED.split(), "--elements", "32"]) == 0
    lines = capfd.readouterr().out.splitlines()
    assert lines[0] == "Not verified on 32 elements of 4 Legendre points:"
    assert lines[1] == "  a polynomial passes its bound by 1.02% (0.50% is allowed)."
    assert lines[-1].startswith("--align cures this")


def test_no_cure_is_promised_where_it_would_fail(control, capfd):
    flags = f"{CAPPED} --elements 1 --points 1"
    assert main(["control", *flags.split()]) == 0
    out = capfd.readouterr().out
    assert "on 1 element of 1 Legendre point:" in out and "J misses the closed form" in out
    assert "cures" not in out and not control(f"{flags} --align")["verified"]


@pytest.mark.parametrize(
    ("field", "wrong", "named"),
    [
        ("objective", 0.998, "J misses"),
        ("min_margin", 0.998, "a margin"),
        ("reintegration_error", 0.002, "the true flow"),
        ("input_drift", 0.002, "the inputs"),
        ("link_error", 0.002, "the terminal logits"),
        ("relative_overshoot", 0.006, "a polynomial"),
    ],
)
def test_each_check_fails_under_its_own_name(field, wrong, named):
    ones = dict.fromkeys(("objective", "lower_bound", "min_margin"), 1)
    sound = Report(**{entry.name: 0 for entry in fields(Report)} | ones)
    assert sound.verified
    for value in (wrong, math.nan):
        report = replace(sound, **{field: value})
        (clause,) = failed_checks(report)
        assert clause.startswith(named) and not report.verified


def test_a_terminal_is_shown_each_iteration(control, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    control("--leak 0 --elements 1")
    assert "Iteration 1: J" in terminal.getvalue() and "J 3.3120888" in terminal.getvalue()
    assert terminal.getvalue().endswith(" \r")  # the line is wiped
