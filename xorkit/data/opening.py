"""How a chapter opens the reader's file: a refusal is one line, and no older result outlives it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class Refused(ValueError):
    """Jupyter shows just the message."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def forget(variables: dict[str, Any], names: str) -> None:
    """Remove those of the names that exist. Run All may go on after an error, and show them."""
    for name in names.split():
        variables.pop(name, None)


def in_parameters(message: str) -> str:
    """The message with a chapter's LABEL in place of "--label or label=", and so on."""
    return re.sub(r"--(\w+) or \w+=", lambda flag: flag[1].upper(), message)


@contextmanager
def opening(path: str) -> Iterator[None]:
    """Turn a failure to read the file into `Refused`."""
    try:
        yield
    except FileNotFoundError:
        raise Refused(f"{path}: no such file; {_where_to_look(Path(path).name)}") from None
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise Refused(in_parameters(str(error))) from None


def _where_to_look(name: str) -> str:
    present = sorted(file.name for file in Path("data").glob("[!.]*"))
    if name in present:
        return f'set DATA = "data/{name}"'
    advice = "check the name, or put the file in the folder data beside this notebook"
    if not present:
        return advice
    return f"{advice}, which holds {', '.join(present[:10])}" + (", …" if present[10:] else "")
