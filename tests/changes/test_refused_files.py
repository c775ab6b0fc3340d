"""Run All may go on after a refused file, and must then show nothing of the file before it."""

import numpy as np
import pytest
from chapters import code_cells, read, tags

SIZES = np.arange(1, 17) + np.random.default_rng(0).random(16)
FILES = {
    10: "size,kind\n" + "".join(f"{size},{'ab'[int(size > 9)]}\n" for size in SIZES),
    15: "t,a,b\n" + "".join(f"{t},{3 + np.cos(t)},{3 + np.sin(t)}\n" for t in range(8)),
}
QUICK = {10: {}, 15: {"lengths": (10,), "starts": 0, "hidden": 2}}


def run_all(number, path, names):
    """The cells that fail. Chapter 15's exercises do not use the file."""
    failed = []
    for cell in code_cells(read(number, DATA=str(path), **QUICK[number])):
        if number == 15 and "hide-cell" in tags(cell):
            continue
        try:
            exec(cell.source.replace("plt.show()", "plt.close()"), names)
        except (NameError, ValueError):
            failed.append(cell.id)
    return failed


@pytest.mark.filterwarnings("default")  # and so undo the filter that chapter 10 sets
@pytest.mark.parametrize("number", FILES)
def test_a_used_kernel_shows_no_more_than_a_fresh_one(tmp_path, number):
    (tmp_path / "good.csv").write_text(FILES[number])
    (tmp_path / "bad.csv").write_text(FILES[number] + "1\n")
    used = {}
    assert not run_all(number, tmp_path / "good.csv", used)
    assert run_all(number, tmp_path / "bad.csv", used) == run_all(number, tmp_path / "bad.csv", {})
