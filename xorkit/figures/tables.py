"""Tables that read the same in JupyterLab and in the book."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """A notebook shows this as a table. Each cell is Markdown, so it may hold mathematics."""

    header: Sequence[object]
    rows: Sequence[Sequence[object]]

    def __repr__(self) -> str:
        return "<Table>"

    def _repr_markdown_(self) -> str:
        lines = [self.header, [":--", *["--:"] * (len(self.header) - 1)], *self.rows]
        return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
