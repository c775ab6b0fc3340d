"""Writing a file whole or not at all."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile


def require_writable(path: Path) -> None:
    """Raise ValueError, naming the cause, if `write_whole` could not write here."""
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise ValueError(f"cannot write {path}: it exists and is not a writable file")
        TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from error


def write_whole(path: str | Path, content: bytes) -> None:
    """Write beside `path`, then rename, so that a failure leaves any older file intact."""
    path = Path(path).resolve()
    with TemporaryDirectory(dir=path.parent, prefix=".xorkit-") as folder:
        draft = Path(folder) / path.name
        draft.write_bytes(content)
        draft.replace(path)
