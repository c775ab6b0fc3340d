"""`xorkit fit`."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from xorkit.cli.output import present, print_json, print_table, require_saveable
from xorkit.collocation.ipopt import find_ipopt
from xorkit.data.table import Table, read_table
from xorkit.errors import require_count
from xorkit.flow import FlowClassifier
from xorkit.flow.training import require_size


def run(args: Namespace) -> int:
    require_count("seed", args.seed, 0, 2**32 - 1)
    require_saveable(args.save)
    table = read_table(args.data, args.label)
    require_size(*table.X.shape)
    if args.test is None:
        train, test = _hold_out(table, args.seed)
    else:
        train, test = table, _like(table, read_table(args.test, args.label))
    find_ipopt()

    with tqdm(bar_format="{desc} [{elapsed}]", desc="Fitting", leave=False) as bar:
        flow = FlowClassifier(random_state=args.seed)
        flow.fit(train.X, train.y, progress=bar.set_description_str)
    mlp = make_pipeline(StandardScaler(), MLPClassifier(max_iter=5000, random_state=args.seed))
    record = {
        "solved": True,
        "train_rows": len(train.y),
        "test_rows": len(test.y),
        "train_accuracy": flow.score(train.X, train.y),
        "test_accuracy": flow.score(test.X, test.y),
        "baseline_accuracy": mlp.fit(train.X, train.y).score(test.X, test.y),
        "reintegration_error": flow.reintegration_error_,
        "features": table.feature_names,
        "classes": flow.classes_.tolist(),
        "weights": {
            "mean": flow.scaler_.mean_.tolist(),
            "scale": flow.scaler_.scale_.tolist(),
            "W": flow.field_.W.tolist(),
            "b": flow.field_.b.tolist(),
            "depth": flow.field_.depth,
        },
    }
    if args.json:
        print_json(record)
    else:
        print(f"Fitted to {len(train.y)} rows and tested on {len(test.y)}.")
        print_table(
            {
                "features": ", ".join(table.feature_names or [f"{table.X.shape[1]}, not named"]),
                "classes": ", ".join(map(str, flow.classes_)),
                "training accuracy": f"{record['train_accuracy']:.1%}",
                "test accuracy": f"{record['test_accuracy']:.1%}",
                "MLP's test accuracy": f"{record['baseline_accuracy']:.1%}",
                "reintegration error": f"{flow.reintegration_error_:.1e}",
            }
        )
    present(
        args, lambda figures: figures.plot_classifier(flow, test.X, test.y, table.feature_names)
    )
    return 0


def _hold_out(table: Table, seed: int) -> tuple[Table, Table]:
    if (fewest := np.unique(table.y, return_counts=True)[1].min()) < 4:
        raise ValueError(
            f"one class has only {fewest} of the 4 rows needed to hold out a quarter; "
            "add rows or give --test"
        )
    X, X_test, y, y_test = train_test_split(table.X, table.y, stratify=table.y, random_state=seed)
    return replace(table, X=X, y=y), replace(table, X=X_test, y=y_test)


def _like(train: Table, test: Table) -> Table:
    """The test table with its features in the training table's order."""
    ours, theirs = np.unique(train.y).tolist(), np.unique(test.y).tolist()
    if ours != theirs:
        raise ValueError(f"the test file's classes are {theirs}, not {ours}")
    if test.X.shape[1] != train.X.shape[1]:
        raise ValueError(f"the test file has {test.X.shape[1]} features, not {train.X.shape[1]}")
    names, others = train.feature_names, test.feature_names
    if names is None or others is None or names == others:
        return test
    if sorted(set(names)) != sorted(others):
        raise ValueError(f"the test file's features are {others}, not {names}")
    return replace(test, X=test.X[:, [others.index(name) for name in names]])
