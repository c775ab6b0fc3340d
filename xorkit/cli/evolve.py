"""`xorkit evolve`."""

import io
import sys
from argparse import Namespace
from contextlib import ExitStack, redirect_stderr
from dataclasses import asdict
from typing import Any

from tqdm import tqdm

from xorkit.blackbox.strategies import STRATEGIES
from xorkit.cli.arguments import given
from xorkit.cli.output import presenting, print_json, print_table, require_saveable, tell
from xorkit.cli.signals import starting_workers
from xorkit.evolution import Network, Run, parity, repeat, save_trace, search, summarise
from xorkit.files import require_writable
from xorkit.words import counted

DEFAULTS = vars(Network()) | (search.__kwdefaults__ or {})
DEFAULTS |= {"strategies": ", ".join(STRATEGIES), "inputs": parity().inputs.shape[1]}


def run(args: Namespace) -> int:
    network = Network(parity(**given(args, "inputs")), **given(args, "hidden", "bound"))
    settings = given(args, "strategy", "seed", "budget", "target")
    return (_once if args.runs is None else _study)(args, network, settings)


def _once(args: Namespace, network: Network, settings: dict[str, Any]) -> int:
    if args.jobs is not None:
        raise ValueError("--jobs shares out the runs of --runs, which is not given")
    require_saveable(args.save, ".html")
    if args.trace is not None:
        require_writable(args.trace)
        if args.save is not None and args.save.resolve() == args.trace.resolve():
            raise ValueError("--save and --trace name the same file")
    total = settings.get("budget", DEFAULTS["budget"])
    with tqdm(total=total, unit=" evaluations", leave=False, delay=2, disable=None) as bar:
        result = search(network, callback=lambda g: bar.update(g.evaluations - bar.n), **settings)
    if args.trace is not None:
        save_trace(result, args.trace)
    if args.save is not None and args.save.suffix.lower() == ".html":
        from xorkit.figures import player

        player(result).save(args.save)
    with presenting(args, lambda figures: figures.plot_run(result, network=True)):
        if args.json:
            names = ("strategy", "seed", "error", "optimum", "target", "evaluations", "solved")
            arrays = {"weights": result.weights.tolist(), "outputs": result.outputs.tolist()}
            print_json({name: getattr(result, name) for name in names} | arrays)
        else:
            _print_run(result)
    return 0 if result.solved else 1


def _print_run(result: Run) -> None:
    verdict = "Solved" if result.solved else "Not solved within the budget"
    print(f"{verdict} ({result.strategy} strategy, seed {result.seed}).")
    unknown = "no optimum is known for this network"
    rows = {
        "error": f"{result.error:.6e}",
        "best possible error": unknown if result.optimum is None else f"{result.optimum:.6e}",
        "target": "none: the whole budget" if result.target is None else f"{result.target:.6e}",
    }
    print_table(rows | {"evaluations": f"{result.evaluations:,}"})
    table = result.network.table
    for bits, target, output in zip(table.inputs, table.targets, result.outputs, strict=True):
        print(f"{' xor '.join(f'{bit:.0f}' for bit in bits)} = {target:.0f}: {output:.3f}")


def _study(args: Namespace, network: Network, settings: dict[str, Any]) -> int:
    if args.save or args.trace or args.show:
        raise ValueError("--save, --show and --trace are for one run; leave out --runs")
    finished: list[Run] = []
    progress = {"total": args.runs, "unit": " runs", "file": sys.stderr, "disable": None}
    try:
        # joblib complains on stderr when its tasks are cancelled. A real failure still raises.
        with redirect_stderr(io.StringIO()), ExitStack() as stack:
            with starting_workers():
                pending = repeat(network, runs=args.runs, jobs=args.jobs, **settings)
                stack.callback(pending.close)
            finished.extend(tqdm(pending, **progress))
    except KeyboardInterrupt:
        tell(f"Interrupted: {len(finished)} of {counted(args.runs, 'run')} finished.")
    summary, interrupted = summarise(finished), len(finished) < args.runs
    if args.json:
        print_json(asdict(summary) | {"interrupted": interrupted})
    elif finished:
        ert = "{:,.0f} (95% interval {:,.0f} to {:,.0f})".format(summary.ert, *summary.ert_interval)
        rows = {"solved": f"{summary.solved} of {counted(summary.runs, 'run')}"}
        rows["median evaluations"] = f"{summary.median_evaluations:,.0f}"
        print_table(rows | {"ERT": ert if summary.solved else "infinite: no run was solved"})
        if finished[0].target is None:
            print("With no target, a run counts until it first rounds every case correctly.")
    return 130 if interrupted else 0 if summary.solved else 1
