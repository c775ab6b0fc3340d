import numpy as np
import pytest

from xorkit.data import read_points

CLEAN = "width,height,kind\n1.5,-2,cat\n0.25,30,dog\n3,4.75,cat\n7,8.5,dog\n"
X = [[1.5, -2], [0.25, 30], [3, 4.75], [7, 8.5]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.split("\n", 1)[1]


def prefixed(*cells):
    return "".join(f"{cell}{line}\n" for cell, line in zip(cells, CLEAN.split(), strict=True))


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "the same without a header": SEMICOLONS.split("\n", 1)[1],
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": "\n" + CLEAN.replace("dog\n", "dog\n\n,,\n"),
    "spaces and case": CLEAN.replace(",", " , ").replace("cat", "Cat ", 1).replace("kind", "KIND"),
    "title": "Pets, spring 2024\n\n" + CLEAN,
    "padded titles": "Pets;;\nExported;2024;\n;;\n" + SEMICOLONS,
    "title and no header": "Pets\n" + BODY,
    "no header": BODY,
    "pandas index": prefixed(",", "0,", "5,", "2,", "3,"),
    "R row names": prefixed('"",', '"1",', '"2",', '"3",', '"4",'),
    "R write.table": prefixed("", "1,", "2,", "3,", "4,"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "columns numbered by pandas": "0,1,kind\n" + BODY,
    "a year as a name": CLEAN.replace("height", "2024"),
}


@pytest.fixture
def read(tmp_path):
    def read(text, label=None):
        (tmp_path / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_points(tmp_path / "t.csv", label)

    return read


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(read, text):
    points, labels = read(text)
    assert points.tolist() == X and labels.tolist() == ["cat", "dog", "cat", "dog"]


def test_a_named_label_and_numeric_classes(read):
    points, labels = read(" Class ;a;b\n1,0;1;2\n0;3;4\n1;5;6\n", "class")
    assert points.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert labels.tolist() == [1, 0, 1] and np.issubdtype(labels.dtype, np.integer)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("30", ""), "line 3, column 2 .*empty"),
        (CLEAN.replace("30", "nan"), "line 3, column 2 .*not a number"),
        (CLEAN.replace("30", "1e999"), "line 3, column 2"),
        (BODY.replace("1.5,-2", "NA,NA"), "line 1, column 1"),
        (BODY.replace("1.5,-2,cat", "1.5,x,bird"), "line 1"),
        (BODY.replace("1.5,-2,cat", "1.5"), "line 1 has 1 cells"),
        (CLEAN.replace("1.5,-2,cat", "NA,NA,cat"), "line 2"),
        (CLEAN.replace("1.5,-2,cat", "NA,NA,NA"), "line 2"),
        (CLEAN.replace("30,dog", "30,"), "line 3, .*label is empty"),
        (CLEAN.replace("30,dog", "30"), "line 3 has 2 cells"),
        (CLEAN.replace("30,dog", "30,dog,9"), "line 3 has 4 cells"),
        (CLEAN + "Total\n", "line 6"),
        (CLEAN.replace("dog", "cat"), "two classes but has 1"),
        (CLEAN.replace("30,dog", "30,fox"), r"has 3.*'fox' \(line 3\)"),
        (SEMICOLONS.replace("30", "1.234"), "one decimal mark"),
        ('a,b\n"1,234",x\n"2,500",y\n', "decimals or thousands"),
        ("0,1.5,a\n1,2.5,b\n2,3.5,a\n", "feature or an index"),
        (CLEAN.replace("width", ""), "column 1 has no name"),
        ("\n \n", "empty"),
        ("a,b\n", "only row"),
        ("1 2 a\n3 4 b\n", "no comma, semicolon or tab"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_unclear_is_refused_with_its_place(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_an_unknown_label_column(read):
    with pytest.raises(ValueError, match="0 columns are named 'age'.*width"):
        read(CLEAN, "age")
    with pytest.raises(ValueError, match="no header"):
        read(BODY, "kind")
