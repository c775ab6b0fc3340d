"""`python keep.py COMMIT` keeps the surface of a release, and pickles of its public classes.

It describes whichever xorkit Python imports, so put that release on PYTHONPATH.
"""

import dataclasses
import inspect
import json
import lzma
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import numpy as np

import xorkit

# By folder: an editable install would lend an old release the parts that it lacks.
PARTS = sorted({part.name for part in iter_modules(xorkit.__path__) if part.ispkg} - {"cli"})
POINTS = [[0.9, 0.8], [-0.7, 1.1]]
# What to ask of an object, besides its fields and properties.
CALLS = {
    "ClosedForm": [(name, [-0.5, 0.3, 9]) for name in ("weights", "logits", "costates")],
    "FlowClassifier": [("decision_function", POINTS), ("predict", POINTS), ("get_params", False)],
    "Network": [("error", np.linspace(-1, 1, 9))],
    "Piecewise": [("__call__", [0.1, 0.7])],
    "Problem": [("features", POINTS)],
}


def parameters(function):
    """Their names, where * marks a keyword and = a default."""
    return ", ".join(
        "*" * (each.kind is each.KEYWORD_ONLY) + name + "=" * (each.default is not each.empty)
        for name, each in inspect.signature(function).parameters.items()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD) and not name.startswith("_")
    )


def surface():
    names = {}
    for module in ["xorkit", *(f"xorkit.{part}" for part in PARTS)]:
        for name in import_module(module).__all__:
            thing = getattr(import_module(module), name)
            is_error = inspect.isclass(thing) and issubclass(thing, Exception)
            names[f"{module}:{name}"] = (
                parameters(thing) if callable(thing) and not is_error else None
            )
            for member, value in vars(thing).items() if inspect.isclass(thing) else ():
                if member.startswith("_") or member in thing.__dict__.get("__annotations__", ()):
                    continue
                if inspect.isfunction(value):
                    names[f"{module}:{name}.{member}"] = parameters(value)
                elif not member.startswith("set_"):  # scikit-learn's own
                    names[f"{module}:{name}.{member}"] = None
    return names


def readings(thing):
    """All that a user can read from an object, as plain data that needs no xorkit to load."""
    if isinstance(thing, np.ndarray | np.generic):
        return thing.tolist()
    if isinstance(thing, tuple | list):
        return [readings(each) for each in thing]
    if isinstance(thing, dict):
        return {name: readings(each) for name, each in thing.items()}
    if not type(thing).__module__.startswith("xorkit"):
        return thing if isinstance(thing, str | int | float | None) else type(thing).__name__
    found = {}
    for name in dir(thing):
        value = getattr(thing, name, None)
        is_method = callable(value) and not dataclasses.is_dataclass(value)
        if not (name.startswith("_") or is_method):
            found[name] = readings(value)
    for name, argument in CALLS.get(type(thing).__name__, ()):
        with suppress(ValueError):  # one release refused depths outside the network
            found[f"{name}()"] = readings(getattr(thing, name)(argument))
    return found


def examples():
    """Small instances of the public classes that this release has. The table has its own tests."""
    from xorkit import SolveError, collocation, control, data, evolution, figures, flow

    mesh = collocation.Mesh("radau", 2, 3, (0.4,))
    solution, report = control.train(mesh=mesh)
    # Its logits rest on their bound, where the first two releases had only a lower bound for J.
    resting = control.Problem(0.5, 0.7, 8, logit_bound=1.01)
    run = evolution.search(budget=30)
    made = {
        "mesh": mesh,
        "verdict": collocation.solve(control.build_model(control.Problem(), mesh), {}),
        "solution": solution,
        "report": report,
        "formula": control.closed_form(control.Problem(leak=2)),
        "formula at the logit bound": control.closed_form(resting),
        "report at the logit bound": control.train(resting, collocation.Mesh(elements=48))[1],
        "run": run,
        "summary of runs": evolution.summarise([run]),
        "classifier": flow.FlowClassifier(layers=1, starts=1).fit(data.XOR_POINTS, [0, 1, 1, 0]),
        "page": figures.Page("A title", "<p>A page</p>"),
        "table of text": figures.Table(["a", "b"], [["1", "2"]]),
        "error": SolveError("no optimum"),
    }
    if "blackbox" in PARTS:
        from xorkit import blackbox

        made["result"] = blackbox.minimize(sum, [(0, 1), (2, 3)], budget=20, target=2.5)
        made["summary"] = blackbox.summarise([made["result"]])
        made["proof"] = evolution.certify(evolution.Network())
        made["answer"] = figures.Answer("Yes.")
        made["printed"] = figures.Printed(True)
    if hasattr(collocation, "judge"):
        made["statement"] = collocation.Statement([0], np.add, np.add, bounds=[(0, None)])
        made["findings"] = collocation.statement.Findings(0, 0, 0, 0, 1, ("A note.",))
    return made


if __name__ == "__main__":
    here, commit = Path(__file__).parent, sys.argv[1]
    (here / f"surface-{commit}.json").write_text(json.dumps(surface(), indent=1) + "\n")
    kept = {name: (pickle.dumps(thing), readings(thing)) for name, thing in examples().items()}
    (here / f"pickles-{commit}.xz").write_bytes(lzma.compress(pickle.dumps(kept)))
