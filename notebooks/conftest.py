"""Make a bare `pytest --nbval` start this Python, and refuse to compare nothing."""

from contextlib import ExitStack
from functools import partial

import nbformat
import nbval.kernel
import pytest
from jupyter_client import KernelManager
from kernels import private_sockets

NO_KERNEL = pytest.StashKey[bool]()


def pytest_configure(config):
    config.option.nbval_current_env = True

    # nbval has no option for where its kernels listen.
    until_the_end = ExitStack()
    config.add_cleanup(until_the_end.close)
    sockets = until_the_end.enter_context(private_sockets())
    nbval.kernel.KernelManager = partial(KernelManager, **sockets)

    # It would log a traceback for a kernel that does not start.
    nbval.kernel.logger.disabled = True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Fail a notebook with no kernel, and a cell never run, which nbval passes."""
    cell = getattr(item, "cell", None)
    if not isinstance(cell, nbformat.NotebookNode):
        return (yield)

    notebook = item.parent
    try:
        yield
    except (OSError, RuntimeError) as error:
        if NO_KERNEL in notebook.stash:
            pytest.skip("its kernel did not start")
        notebook.stash[NO_KERNEL] = True
        message = f"{notebook.path.name} failed. Its kernel did not start: {error}"
        raise pytest.fail.Exception(message, pytrace=False) from None

    if cell.source and cell.execution_count is None:
        pytest.fail(
            "this cell was stored without outputs: run `make refresh`", pytrace=False
        )
