"""What the commands share in printing a report and saving a figure."""

import io
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from xorkit.files import require_writable, write_whole

FIGURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def print_json(record: Mapping[str, Any]) -> None:
    print(json.dumps(record, allow_nan=False))


def print_table(rows: Mapping[str, str]) -> None:
    width = max(map(len, rows))
    for name, value in rows.items():
        print(f"{name:<{width}}  {value}")


def require_saveable(path: Path | None, suffixes: tuple[str, ...] = FIGURE_SUFFIXES) -> None:
    """Refuse a --save path now, not after the work."""
    if path is not None:
        require_writable(path)
        if path.suffix.lower() not in suffixes:
            raise ValueError(f"cannot save {path}: the name must end in {', '.join(suffixes)}")


def present(args: Namespace, plot: Callable[[ModuleType], Any]) -> None:
    """Save or show, as asked, the figure that `plot` draws with the module xorkit.figures."""
    save = args.save is not None and args.save.suffix.lower() in FIGURE_SUFFIXES
    if not (save or args.show):
        return
    import matplotlib.pyplot as plt

    from xorkit import figures

    if not args.show:
        plt.switch_backend("agg")
    figures.use_style()
    figure = plot(figures)
    if save:
        image = io.BytesIO()
        figure.savefig(image, format=args.save.suffix[1:].lower())
        write_whole(args.save, image.getvalue())
    if args.show and figure.canvas.required_interactive_framework:
        plt.show()
    elif args.show:
        print("There is no display to show the figure on; use --save.", file=sys.stderr)
    plt.close(figure)
