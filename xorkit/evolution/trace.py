"""A run as a JSON file."""

import json
from dataclasses import fields
from pathlib import Path

from xorkit.evolution.network import Network, TruthTable
from xorkit.evolution.run import Generation, Run
from xorkit.evolution.searching import require_settings
from xorkit.files import write_whole

FORMAT = "xorkit-trace"
VERSION = 1


def save_trace(run: Run, path: str | Path) -> None:
    """Write the whole run, or nothing."""
    network = run.network
    record = {
        "format": FORMAT,
        "version": VERSION,
        "inputs": network.table.inputs.tolist(),
        "targets": network.table.targets.tolist(),
        "hidden": int(network.hidden),
        "bound": float(network.bound),
        "strategy": run.strategy,
        "seed": run.seed,
        "budget": run.budget,
        "target": run.target,
        "history": [{f.name: getattr(g, f.name) for f in fields(g)} for g in run.history],
    }
    write_whole(path, json.dumps(record, allow_nan=False).encode())


def load_trace(path: str | Path) -> Run:
    """Read what `save_trace` wrote. Anything else raises ValueError."""
    try:
        record = json.loads(Path(path).read_bytes())
        if not isinstance(record, dict) or record.get("format") != FORMAT:
            raise ValueError("it is not an xorkit trace")
        if record["version"] != VERSION:
            raise ValueError(
                f"it has format version {record['version']!r} and this xorkit reads version "
                f"{VERSION}; upgrade xorkit"
            )
        table = TruthTable(record["inputs"], record["targets"])
        network = Network(table, record["hidden"], record["bound"])
        settings = [record[name] for name in ("strategy", "seed", "budget", "target")]
        require_settings(*settings)
        history = tuple(_generation(**entry) for entry in record["history"])
        if {len(g.weights) for g in history} != {network.genes}:
            raise ValueError(f"its history must hold genomes of {network.genes} genes")
    except KeyError as error:
        raise ValueError(f"cannot load {path}: it lacks the field {error}") from error
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot load {path}: {error}") from error
    strategy, seed, budget, target = settings
    return Run(network, strategy, seed, budget, target, history)


def _generation(
    evaluations: int, restart: int, population: int, weights: list[float], **measured: float
) -> Generation:
    return Generation(
        int(evaluations),
        int(restart),
        int(population),
        weights=tuple(map(float, weights)),
        **{name: float(value) for name, value in measured.items()},
    )
