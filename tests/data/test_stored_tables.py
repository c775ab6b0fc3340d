"""Each pickle is `read_table` of TRAINING, as the release in its name stored it."""

import pickle
from pathlib import Path

import pytest

from xorkit.data import read_table

TRAINING = "Pets\n\n;Mass;Age;Kind\n0;4,5;2;Cat\n1;11;7;DOG\n2;3,25;1;cat\n"


@pytest.mark.parametrize("release", ["4355d99", "0f75898"])
def test_a_released_table_loads_whole(tmp_path, release):
    stored = pickle.loads(Path(__file__).with_name(f"table-{release}.pickle").read_bytes())
    (tmp_path / "training.csv").write_text(TRAINING)
    fresh = read_table(tmp_path / "training.csv")
    (tmp_path / "test.csv").write_text("Age,Mass,Kind\n3,9.5,dog\n4,2.5,cat\n")

    for table in (stored, pickle.loads(pickle.dumps(stored))):
        assert table.X.tolist() == [[4.5, 2], [11, 7], [3.25, 1]]
        assert table.y.tolist() == ["cat", "dog", "cat"]
        for name in ("features", "label", "classes", "notes", "columns"):
            assert getattr(table, name) == getattr(fresh, name)
        assert vars(table.sheet) == vars(fresh.sheet)
        assert [(row.line, row.width) for row in table.sheet.rows] == [(4, 4), (5, 4), (6, 4)]
        assert read_table(tmp_path / "test.csv", like=table).X.tolist() == [[9.5, 3], [2.5, 4]]
