"""Execute notebooks and store their outputs: those named on the command line, or else all."""

import base64
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from xorkit.files import write_whole

ROOT = Path(__file__).resolve().parents[2]


def refresh(path: Path) -> None:
    """A notebook that fails is left as it was."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, timeout=900, record_timing=False, coalesce_streams=True)
    client.execute(cwd=str(path.parent))
    write_whole(path, (nbformat.writes(notebook) + "\n").encode())
    for cell in notebook.cells:
        if "overview" in cell.metadata.get("tags", []):
            picture = base64.b64decode(cell.outputs[0].data["image/png"])
            write_whole(ROOT / "book" / "overview.png", picture)


if __name__ == "__main__":
    for path in sorted(map(Path, sys.argv[1:])) or sorted((ROOT / "notebooks").glob("*.ipynb")):
        print(f"Executing {path.name}", flush=True)
        refresh(path)
