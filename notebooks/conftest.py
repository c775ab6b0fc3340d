"""Make a bare `pytest --nbval` use this Python, and refuse to compare with nothing."""

import nbformat
import pytest


def pytest_configure(config):
    config.option.nbval_current_env = True


def pytest_runtest_setup(item):
    """nbval passes a cell that was stored without being run, whatever it prints."""
    cell = getattr(item, "cell", None)
    if (
        isinstance(cell, nbformat.NotebookNode)
        and cell.source
        and cell.execution_count is None
    ):
        pytest.fail(
            "this cell was stored without outputs: run `make refresh`", pytrace=False
        )
