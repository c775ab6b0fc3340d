import gzip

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
    "byte-order mark and no header": "\ufeff" + BODY,
    "byte-order mark and an index": "\ufeff" + prefixed(",", "0,", "5,", "2,", "3,"),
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
    "spaces": CLEAN.replace(",", " "),
    "aligned columns": "  " + CLEAN.replace(",", "    ").replace("\n", " \n  "),
    "spaces under a wordy title": "Pets seen in the spring of 2024\n" + CLEAN.replace(",", " "),
    "NumPy's savetxt": "# " + CLEAN.replace(",", " "),
    "R write.table with spaces": prefixed("", "a,", "b,", "c,", "d,").replace(",", " "),
    "Excel's hint and no header": "sep=,\n" + BODY,
    "bars": CLEAN.replace(",", "|"),
    "a title as wide as the table": "Pets, cats, dogs\n\n" + CLEAN,
    "a title wider than the table": "Pets, cats, dogs, and more\n" + CLEAN,
    "sodium as a name": CLEAN.replace("height", "Na"),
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
        (BODY.replace("1.5,-2,cat", "1.5"), "line 1 has 1 cell,"),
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
        ('a,b\n1,x\n"' + "2,y\n" * 40_000, "line 3: .*quotation mark"),
        ("0,1.5,a\n1,2.5,b\n2,3.5,a\n", "feature or an index"),
        (CLEAN.replace("width", ""), "column 1 has no name"),
        ("a,kind,b\n1,x,2\n3,y,4\n5,y,6\n", r"column 2 \('kind'\) is the label.*--label"),
        ("\n \n", "empty"),
        ("a,b\n", "only row"),
        ("1:2:a\n3:4:b\n", "needs two columns"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: repr(value)[:60],
)
def test_what_is_unclear_is_refused_with_its_place(read, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_an_unknown_label_column(read):
    with pytest.raises(ValueError, match="0 columns are named 'age'.*width"):
        read(CLEAN, "age")
    with pytest.raises(ValueError, match="no header"):
        read(BODY, "kind")


@pytest.mark.parametrize(
    "row", ["NA,?,unknown", ",1.5,", "NA,,", "?", ",,cat", "cat", "NA,5,bird", "x,y,dog", "2.5,3"]
)
@pytest.mark.parametrize("header", ["", "width,height,kind\n", "Pets\n\nwidth,height,kind\n\n"])
def test_a_faulty_first_row_is_never_dropped(read, header, row):
    with pytest.raises(ValueError, match=f"line {header.count(chr(10)) + 1}"):
        read(f"{header}{row}\n{BODY}")


@pytest.mark.parametrize("units", ["kg,cm,-", "kg,cm,", ",cm,", "[kg],[cm],name", "kg"])
@pytest.mark.parametrize("label", [None, "kind", 3])
def test_a_row_of_units_is_an_error(read, units, label):
    with pytest.raises(ValueError, match="line 2"):
        read(f"width,height,kind\n{units}\n{BODY}", label)


@pytest.mark.parametrize("label", [1, "1"])
def test_a_label_in_front_by_number_keeps_the_first_row(read, label):
    points, labels = read("0,1,2\n1,3,4\n0,5,6\n1,7,8\n", label)
    assert points.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8]] and labels.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("header", ["", "kind,a,b\n"])
@pytest.mark.parametrize("body", ["cat,1,2\ndog,3,4\ncat,5,6\n", "0,1,2\n1,3,4\n0,5,6\n1,7,8\n"])
def test_a_label_in_front_gets_a_hint(read, header, body):
    with pytest.raises(ValueError, match="column 1.* is the label.*--label"):
        read(header + body)


def test_a_column_may_be_named_after_a_class_if_the_label_is_given(read):
    assert read(CLEAN.replace("kind", "cat"), "cat")[0].tolist() == X
    with pytest.raises(ValueError, match="no header"):
        read(BODY, "cat")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("% Pets\n\n@RELATION pets\n@attribute a real\n@data\n" + BODY, "ARFF"),
        (b"PK\x03\x04\x14\x00\xff", "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook"),
        (gzip.compress(CLEAN.encode()), "compressed"),
        ('[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "JSON"),
        ("<!DOCTYPE html>\n<p>1,2</p>", "HTML"),
    ],
    ids=lambda value: value if len(value) < 11 and isinstance(value, str) else "",
)
def test_another_format_is_named(read, content, kind):
    with pytest.raises(ValueError, match=f"{kind}.*save it as CSV"):
        read(content)
