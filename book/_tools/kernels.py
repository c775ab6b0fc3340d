"""Where a kernel listens, so that kernels which start side by side cannot collide.

Jupyter picks free TCP ports and lets them go for the kernel to bind, and another kernel may take
one first. Sockets in a folder of one's own have no such race.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

# A socket's path may have 103 bytes on macOS and 107 on Linux, of which we add about 25.
LONGEST_FOLDER = 70


@contextmanager
def private_sockets() -> Iterator[dict[str, str]]:
    """Options for a `KernelManager`. Windows has no such sockets, and keeps its ports."""
    if os.name != "posix":
        yield {}
        return
    parent = tempfile.gettempdir()
    if len(os.fsencode(parent)) > LONGEST_FOLDER:
        parent = "/tmp"
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield {"transport": "ipc", "ip": f"{folder}/kernel"}
