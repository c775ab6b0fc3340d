import numpy as np
import pytest

from xorkit.data import read_record

NAMES = ["year", "hare", "lynx"]
BODY = "1900,30.5,\n1901,47,6.25\n1903,,9\n1904,77,35\n"
CLEAN = "year,hare,lynx\n" + BODY
TIMES, SERIES = [1900, 1901, 1903, 1904], [[30.5, np.nan], [47, 6.25], [np.nan, 9], [77, 35]]
WITH_NA = CLEAN.replace(",\n", ",NA\n").replace(",,", ",NA,")


def prefixed(*cells):
    return "".join(f"{cell}{line}\n" for cell, line in zip(cells, WITH_NA.split(), strict=True))


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": WITH_NA.replace(",", "  "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "byte-order mark, CRLF and blank rows": "\ufeff" + CLEAN.replace("\n", "\r\n,,\r\n"),
    "titles": "Pelts,,\nExported,2024,\n\n" + CLEAN,
    "NumPy's savetxt": "# " + WITH_NA.replace(",", " ").replace("NA", "nan"),
    "R's write.csv": prefixed('"",', '"1",', '"2",', '"3",', '"4",'),
    "R's write.table": prefixed("", "1,", "2,", "3,", "4,").replace(",", " "),
    "row names": prefixed("rownames,", "5,", "6,", "8,", "9,"),
    "pandas index": prefixed(",", "0,", "1,", "2,", "3,"),
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_record(tmp_path / "t.csv")

    return read


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(read, text):
    np.testing.assert_equal(read(text), (NAMES, TIMES, SERIES))


@pytest.mark.parametrize("title", ["", "Pelts\n"])
@pytest.mark.parametrize("first", ["1900,30.5,", "1.9e3,3.05e1,NA"])
def test_with_no_header_no_row_is_lost(read, title, first):
    found = read(title + BODY.replace("1900,30.5,", first))
    np.testing.assert_equal(found, (["column 1", "column 2", "column 3"], TIMES, SERIES))


@pytest.mark.parametrize("header", ["", "t,a,b\n"])
def test_a_last_series_that_was_seldom_measured(read, header):
    _, _, series = read(header + "0,5,\n2,4,7\n4,3,\n6,2,\n8,1,\n")
    np.testing.assert_equal(series.T, [[5, 4, 3, 2, 1], [np.nan, 7, np.nan, np.nan, np.nan]])


def test_a_series_that_nobody_measured(read):
    names, _, series = read("t,gut,blood,urine\n0,,0,\n1,,4,\n3,,2,\n")
    assert names == ["t", "gut", "blood", "urine"]
    assert np.isnan(series).all(axis=0).tolist() == [True, False, True]


@pytest.mark.parametrize("header", ["", "date,cases\n", ",cases\n"])
@pytest.mark.parametrize(
    ("dates", "days"),
    [
        (["2024-02-28", "2024-03-01", "2025-02-28"], [0, 2, 366]),
        (["20240228", "20240301", "20250228"], [0, 2, 366]),
        (["2024-01", "2024-02", "2024-03"], [0, 31, 60]),
        (["2024-01-01", "2024-01-01 06:00", "2024-01-01T12:00:00.000"], [0, 0.25, 0.5]),
        (["2024-03-30T12:00+01:00", "2024-03-31T13:00+02:00", "2024-04-01T11:00Z"], [0, 1, 2]),
    ],
)
def test_dates_count_as_days(read, header, dates, days):
    names, times, series = read(header + "".join(f'{date},"1,5"\n' for date in dates))
    assert names[0] == f"days since {dates[0]}"
    assert times.tolist() == days and series.tolist() == [[1.5]] * 3


def test_large_times_are_not_dates(read):
    assert read("s,x\n20240101,1\n20240150,2\n")[1].tolist() == [20240101, 20240150]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("t\n1\n2\n", "a column of times and then a series"),
        ("t,a\n1,\n2,NA\n", "no series holds a number"),
        (CLEAN.replace("47", "<0.5"), r"line 3, column 2 \('hare'\): '<0.5' is not a number"),
        (CLEAN.replace("47", "inf"), "line 3, column 2 .* leave the cell empty"),
        ("t,a,note\n1,2,\n2,3,wet\n", "line 3, column 3 .* remove the column"),
        (BODY.replace("30.5", "few"), "line 1, column 2: 'few'"),
        (BODY.replace("1900", "start"), "line 1, column 1: 'start' is no time"),
        (CLEAN.replace("1901", ""), "line 3, column 1 .* the time is missing"),
        (CLEAN.replace("lynx\n", "lynx\nAD,pelts,pelts\n"), "line 2, column 1"),
        (CLEAN.replace("1903", "1901"), "line 4, .* must increase, but 1901 follows 1901"),
        (CLEAN + "Total,1,2\n", "line 6, column 1 .*'Total'"),
        (CLEAN + "1905,1\n", "line 6 has 2 cells, not 3"),
        (CLEAN.replace("year", ""), "column 1 has no name; name it if it is the time"),
        (prefixed(",", "1,", "2,", "3,", "4,").replace("1903", "1803"), "line 4, column 2"),
        ("t,a\n01/02/2024,1\n02/02/2024,2\n", "line 2, .* such as 2024-01-31"),
        ("t,a\n2023-02-28,1\n2023-02-29,2\n", "line 3, .*'2023-02-29'"),
        ("t;a\n1;950\n2;1.200\n", "line 3: .*decimals or thousands"),
    ],
)
def test_what_cannot_serve_gets_one_line_with_its_place(read, text, cause):
    with pytest.raises(ValueError, match=f"t.csv: .*{cause}") as refusal:
        read(text)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (prefixed("X,", "1,", "2,", "3,", "4,"), "only numbers the rows"),
        ("0,1,2\n1900,30,4\n1901,47,6\n", "only numbers the columns"),
        ("t;a\n1;39.100\n2;\n3;46.512\n", "read as a decimal mark"),
    ],
)
def test_what_is_merely_odd_is_read_with_a_warning(read, text, doubt):
    with pytest.warns(UserWarning, match=doubt):
        assert read(text)[1][0] in (0, 1)
