from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--built", type=Path, help="check the html and book.pdf in this folder")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def no_ipopt(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.executable", str(tmp_path / "python"))
    monkeypatch.setattr("sys.prefix", str(tmp_path))


@pytest.fixture
def long_path(tmp_path):
    """A folder with spaces in its name, and too long a path to hold a socket."""
    folder = tmp_path / ("my long folder " * 8).strip()
    folder.mkdir()
    return folder
