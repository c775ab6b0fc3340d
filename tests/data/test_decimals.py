"""Three digits after a mark may be decimals, or a group of thousands."""

import pytest

from xorkit.data import read_table


@pytest.fixture
def read(tmp_path):
    def read(separator, cells):
        rows = [f'"{cell}"{separator}{"ab"[i % 2]}\n' for i, cell in enumerate(cells.split())]
        (tmp_path / "t.csv").write_text("".join(rows))
        table = read_table(tmp_path / "t.csv", 2)
        return table.X.ravel().tolist(), [note for note in table.notes if "decimal" in note]

    return read


def test_between_commas_a_point_is_a_decimal_mark(read):
    assert read(",", "101.325 100 99.875") == ([101.325, 100, 99.875], [])


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        *((separator, "39.100 -46.512", [39.1, -46.512]) for separator in ";\t| "),
        ("\t", "39.125 40", [39.125, 40]),
        (";", "39,100 46,512", [39.1, 46.512]),
        (";", "101,325 100", [101.325, 100]),
    ],
)
def test_a_likely_decimal_mark_is_read_with_a_note(read, separator, cells, values):
    found, (note,) = read(separator, cells)
    assert found == values and note.startswith(f"line 1: the mark in {cells.split()[0]!r}")


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        *((separator, "950 1.200 -1.450") for separator in ";\t| "),
        (";", "95 1.200"),
        (",", "950 1,200"),
        ("\t", "950 1,200"),
    ],
)
def test_a_mark_that_may_group_thousands_is_refused(read, separator, cells):
    with pytest.raises(ValueError, match="line 2: .*'1.200'.*decimals or thousands"):
        read(separator, cells)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("proof", ["0.125", "1.25", "1234.125"])
def test_one_number_that_cannot_be_grouped_settles_it(read, separator, mark, proof):
    cells = f"950 1.200 {proof}".replace(".", mark)
    assert read(separator, cells) == ([950, 1.2, float(proof)], [])
