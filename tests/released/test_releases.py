"""A program written against any release keeps working.

Each surface-COMMIT.json gives the public names of that release, and their parameters: * marks a
keyword, and = a default. keep.py writes it.
"""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

from xorkit.cli import main
from xorkit.cli.arguments import parse

SURFACES = sorted(Path(__file__).parent.glob("surface-*.json"))
COMMON = "--save a.png --show --no-show --json"
CHAPTERS = (
    "01-the-problem 02-least-energy 03-collocation 04-trusting-the-solver 05-evolving-nine-weights "
    "06-the-best-network 07-a-hundred-runs 08-trading-places 09-learning-the-field "
    "10-your-own-data 11-why-not-backpropagation 12-no-gradient 13-proof-by-cases "
    "14-your-own-problem 15-a-record-in-time"
)


@pytest.mark.parametrize("surface", SURFACES, ids=lambda path: path.stem)
def test_every_name_takes_the_arguments_that_it_took(surface):
    for name, listed in json.loads(surface.read_text()).items():
        module, _, attribute = name.partition(":")
        assert attribute.partition(".")[0] in resolve_name(module).__all__, name
        thing = resolve_name(name)
        if listed is None:
            continue
        signature, words = inspect.signature(thing), listed.replace(",", "").split()
        positional = [word.rstrip("=") for word in words if not word.startswith("*")]
        keywords = {word.strip("*="): 0 for word in words if word.startswith("*")}
        assert (
            list(signature.bind(*positional, **keywords).arguments)[: len(positional)] == positional
        ), name
        signature.bind(**{word.strip("*"): 0 for word in words if not word.endswith("=")})


@pytest.mark.parametrize(
    "line",
    [
        "control --slope 1 --leak 1 --depth 1 --weight-bound 1 --scheme radau --elements 1 "
        "--points 1 --align",
        "evolve --strategy tuned --seed 1 --bound 1 --budget 1 --target 1 --inputs 1 --hidden 1 "
        "--runs 1 --jobs 1 --trace a",
        "fit a.csv --label a --features b --test b.csv --seed 1",
    ],
)
def test_every_flag_is_taken(line):
    assert parse(f"{line} {COMMON}".split()).command == line.split()[0]


@pytest.mark.parametrize(
    ("line", "keys"),
    [
        (
            "control --elements 2",
            "solved objective exact_objective lower_bound accuracy min_margin max_weight "
            "logit_error weight_error reintegration_error input_drift link_error overshoot "
            "multipliers notes verified relative_overshoot",
        ),
        (
            "evolve --budget 5",
            "solved strategy seed error optimum target evaluations weights outputs",
        ),
        (
            "evolve --budget 5 --runs 2",
            "runs solved median_evaluations ert ert_interval interrupted",
        ),
        (
            "fit notebooks/data/penguins.csv",
            "solved train_rows test_rows train_accuracy test_accuracy baseline_accuracy "
            "reintegration_error features classes weights majority_accuracy notes",
        ),
        ("control --slope 0.5", "solved reason"),
    ],
)
def test_every_json_key_is_given(line, keys, root, monkeypatch, capsys):
    monkeypatch.chdir(root)
    main([*line.split(), "--json"])
    assert set(keys.split()) <= json.loads(capsys.readouterr().out).keys()


def test_the_chapters_keep_their_file_names(root):
    assert all((root / "notebooks" / f"{name}.ipynb").exists() for name in CHAPTERS.split())
