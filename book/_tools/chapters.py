"""Read a chapter, change its parameters, and run it: in a kernel, or some of its cells here."""

import ast
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import nbformat
from joblib import Parallel, cpu_count, delayed
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from kernels import private_sockets
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[2]
FOLDED = {"hide-input", "hide-cell", "remove-input", "remove-cell"}


def tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def visible(notebook: NotebookNode) -> list[NotebookNode]:
    """The code cells that the book shows unfolded."""
    return [cell for cell in code_cells(notebook) if not FOLDED & tags(cell)]


def read(number: int, /, **parameters: Any) -> NotebookNode:
    """The chapter, with those values in its cell of parameters."""
    (path,) = (ROOT / "notebooks").glob(f"{number:02}-*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in tags(cell))
    names = {node.id for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)}
    if unknown := parameters.keys() - names:
        raise ValueError(f"{path.name} has no parameter {unknown.pop()}")
    cell.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
    return notebook


def load(number: int, tag: str | None = None, /, **parameters: Any) -> dict[str, Any]:
    """The names that a chapter's imports, parameters and cells with that tag define.

    With no tag, all the visible cells run.
    """
    notebook = read(number, **parameters)
    cells = visible(notebook)
    if tag is not None:
        imports, *rest = code_cells(notebook)
        if not any(tag in tags(cell) for cell in rest):
            raise ValueError(f"chapter {number} has no cell tagged {tag}")
        cells = [imports, *(cell for cell in rest if {"parameters", tag} & tags(cell))]
    names: dict[str, Any] = {"__name__": "__main__"}
    for cell in cells:
        exec(cell.source, names)
    return names


class KernelStartError(RuntimeError):
    """The kernel never answered, so no cell ran."""


def execute(notebook: NotebookNode, folder: Path) -> None:
    """Run every cell in a fresh kernel that starts in `folder`, and replace the outputs."""
    # With no folders to search, Jupyter cannot prefer a `python3` kernel of the reader's own.
    this_python = KernelSpecManager(kernel_dirs=[])
    with private_sockets() as sockets:
        kernel = AsyncKernelManager(kernel_spec_manager=this_python, **sockets)
        client = NotebookClient(
            notebook, kernel, timeout=900, record_timing=False, coalesce_streams=True
        )
        try:
            client.start_new_kernel(cwd=str(folder))
            client.start_new_kernel_client()
        except (OSError, RuntimeError) as error:
            raise KernelStartError(f"Its kernel did not start: {error}") from error
        client.execute(cleanup_kc=True)


def _timed(path: Path) -> tuple[Path, NotebookNode, float, str | None]:
    notebook, begun, failure = nbformat.read(path, as_version=4), time.monotonic(), None
    try:
        execute(notebook, path.parent)
    except (CellExecutionError, CellTimeoutError, DeadKernelError, KernelStartError) as error:
        failure = str(error)
    return path, notebook, time.monotonic() - begun, failure


def execute_each(paths: Iterable[Path]) -> Iterator[tuple[Path, NotebookNode, float]]:
    """Execute notebooks side by side, and yield each that succeeds, with its seconds.

    If any failed, this ends the program once all have run.
    """
    # The later chapters are the slower ones, and should not be left to run alone.
    tasks = [delayed(_timed)(path) for path in sorted(paths, reverse=True)]
    pool = Parallel(max(2, min(4, cpu_count())), batch_size=1, return_as="generator_unordered")
    failed = []
    for path, notebook, seconds, failure in pool(tasks):
        if failure is None:
            print(f"Executed {path.name} in {seconds:.0f} s", flush=True)
            yield path, notebook, seconds
        else:
            print(f"{path.name} failed. {failure}", file=sys.stderr, flush=True)
            failed.append(path.name)
    if failed:
        sys.exit(f"Could not execute {', '.join(sorted(failed))}; see above.")
