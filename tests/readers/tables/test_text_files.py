import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain import BornAgainError
from bornagain.readers.tables import preview, read_table_file
from tests.readers.tables.files import CLEAN, EXPECTED, read

HEADER, *ROWS = CLEAN.splitlines(keepends=True)
EUROPEAN = EXPECTED.to_csv(index=False, sep=";", decimal=",")

SAVED = {
    "clean": CLEAN,
    "tabs": EXPECTED.to_csv(index=False, sep="\t"),
    "pipes": EXPECTED.to_csv(index=False, sep="|"),
    "semicolons and decimal commas": EUROPEAN,
    "points between thousands": EUROPEAN.replace("52000,5", "52.000,5"),
    "spaces between thousands": EUROPEAN.replace("52000,5", "52\u202f000,5"),
    "commas between thousands": CLEAN.replace("52000.5", '"52,000.50"'),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": EXPECTED.to_csv(index=False, sep="\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "title": "Members, by town\n\n" + CLEAN,
    "padded title": "Members,,,,,\nMay,2024,,,,\n,,,,,\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "comment with commas": "# one, two, three, four, five\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,,,\n"),
    "empty first column": "".join("," + line for line in (HEADER, *ROWS)),
    "trailing separators": HEADER + "".join(ROWS).replace("\n", ",\n"),
    "spaces round values": EUROPEAN.replace(";", " ; ").replace("\n", "\xa0\n"),
    "all quoted": EXPECTED.to_csv(index=False, quoting=1),
    "repeated header": "".join([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "total": CLEAN + "Total,176,53199.75,,,\n",
    "R's words": EXPECTED.to_csv(index=False, na_rep="NA").replace("True", "TRUE"),
    "typeset minus": CLEAN.replace("-1.5", "\u22121.5"),
    "accounting": CLEAN.replace("-1.5", "($1.50)").replace("1200.75", '"$1,200.75"'),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(how):
    pd.testing.assert_frame_equal(read(SAVED[how]).frame, EXPECTED)


@pytest.mark.parametrize(
    ("how", "note"),
    [
        ("title", "Skipped 1 row above the table, starting 'Members'"),
        ("empty rows", "Skipped 2 rows with nothing in any cell"),
        ("repeated header", "repeating the header, from row 4"),
        ("total", "Skipped row 6"),
        ("Windows", "read as Windows-1252"),
        ("R's words", "In 'town', 'NA' was read as missing"),
        ("commas between thousands", "separating thousands: row 2 holds '52,000.50'"),
        ("accounting", "'income' was read as plain numbers"),
        ("clean", "'code' is text, not numbers: row 2 holds '007'"),
    ],
)
def test_nothing_is_skipped_or_retyped_without_a_note(how, note):
    assert note in " ".join(read(SAVED[how]).notes)


@pytest.mark.parametrize("text", ["Tuë Môrä-Naçnübö", "哼锅句痹", "24 ℃ № 89", "é"])
def test_utf8_is_never_taken_for_a_code_page(text):
    table = read("name,n\n" + "plain,1\n" * 30_000 + f"{text},2\n")
    assert (table.frame["name"].iloc[-1], table.notes) == (text, ())


def test_other_code_pages():
    assert list(read("年龄,城市\n3,北京\n".encode("gbk")).frame) == ["年龄", "城市"]
    assert read("a,b\nŁódź,1\n".encode("cp1250"), encoding="cp1250").frame["a"][0] == "Łódź"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (HEADER, {}, "no rows below its header"),
        (CLEAN[:-12], {}, r"row 5 .* has 4 cells, but row 1 has 6. The file may have been cut"),
        (CLEAN.replace('"', ""), {}, r"row 3 \(starting 'Lyon'\) has 7 cells"),
        (CLEAN.replace(",yes", ',"yes', 2).replace('"', "", 3), {}, "row 4: .* never closed"),
        ("a,b,a\n1,2,3\n", {}, "more than one column named 'a': columns 1 and 3"),
        ("a;b\n1.234;x\n5.678;y\n", {}, "row 2 holds '1.234', which may have decimals or"),
        ('a,b\n"1,234",x\n5,y\n', {}, "row 2 holds '1,234', which may have decimals or"),
        (CLEAN.replace("yes", "y\0s", 1), {}, "NUL character"),
        (CLEAN, {"header_row": 9}, "nothing in row 9"),
        (CLEAN, {"sheet": "one"}, "not a workbook"),
        (CLEAN, {"encoding": "ascii"}, "cannot be read as ascii"),
        (CLEAN, {"encoding": "nonsense"}, "cannot be read as nonsense"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), {}, "not text"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), {}, "old or password-protected Excel"),
    ],
)
def test_the_message_names_the_cause(content, options, message):
    with pytest.raises(BornAgainError, match=message):
        read(content, **options)


def test_a_doubtful_number_follows_the_option_or_the_other_columns():
    assert read("a;b\n1.234;x\n", decimal=".").frame["a"][0] == 1.234
    assert read("a;b\n1.234;x\n", decimal=",").frame["a"][0] == 1234
    assert read("a;b\n1.234;0,5\n").frame["a"][0] == 1234
    assert read("a;b\n1,234;0,5\n").frame["a"][0] == 1.234
    assert read("a,b\n1.234,x\n").frame["a"][0] == 1.234


def test_percentages_are_shares_and_mixed_currencies_stay_text():
    frame = read("a,b\n12.3%,$1\n7 %,€2\n").frame
    assert frame.to_dict("list") == {"a": [0.123, 0.07], "b": ["$1", "€2"]}


def test_na_is_a_category_unless_the_file_uses_it_among_numbers():
    table = read("country,n\nNA,1\nZA,2\nNone,3\n")
    assert table.frame["country"].tolist() == ["NA", "ZA", "None"]
    assert "'NA' is kept as text" in table.notes[0]


def test_long_whole_numbers_keep_their_digits():
    frame = read("a,b\n123456789012345679,1234567890123456789012\n1,1\n").frame
    assert frame.iloc[0].tolist() == [123456789012345679, "1234567890123456789012"]


def test_one_word_among_numbers_is_pointed_out():
    table = read("a,b\n1,x\n2,y\nabout 3,z\n")
    assert table.frame["a"].tolist() == ["1", "2", "about 3"]
    assert table.notes == ("'a' is text, not numbers: row 4 holds 'about 3'.",)


@pytest.mark.parametrize(
    ("content", "columns", "n_rows"),
    [
        ("x\n1.5\n2\n", ["x"], 2),
        ("name\nAyr Bo\n", ["name"], 1),
        (",x\n0,1.5\n1,2\n", ["Unnamed: 0", "x"], 2),
        (",x,y\nann,a,b\nbo,c,d\n", ["Unnamed: 0", "x", "y"], 2),
        ("x,,y\n1,2,3\n4,5,6\n", ["x", "Unnamed: 1", "y"], 2),
        ("0,1,target\n5.1,3.5,a\n4.9,3,b\n", ["0", "1", "target"], 2),
        ("5.1,3.5,a\n4.9,3,b\n", ["column 1", "column 2", "column 3"], 2),
        ("#,x\n1,a\n2,b\n", ["#", "x"], 2),
    ],
)
def test_finding_the_header(content, columns, n_rows):
    frame = read(content).frame
    assert (list(frame.columns), len(frame)) == (columns, n_rows)


def test_the_header_row_counts_as_the_preview_does():
    content = "size,kind\n\nlength,species\n1,a\n"
    assert preview(content.encode(), "t").loc[3].tolist() == ["length", "species"]
    table = read(content, header_row=3)
    assert (table.frame.to_dict("list"), table.header_row) == ({"length": [1], "species": ["a"]}, 3)
    assert len(read(content, header_row=0).frame) == 3


@settings(max_examples=30)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=20),
    st.sampled_from([(",", "."), ("\t", "."), (";", ",")]),
)
def test_numbers_come_back_bit_for_bit(numbers, marks):
    frame = pd.DataFrame({"x": numbers, "half": 0.5, "y": "a"})
    found = read(frame.to_csv(index=False, sep=marks[0], decimal=marks[1])).frame
    assert np.array_equal(found["x"], numbers)


@pytest.mark.parametrize(
    "error", ["#NAME?", "#REF!", "#DIV/0!", "#N/A", "#NV", "#WERT!", "#¡VALOR!", "Err:502", "#####"]
)
def test_a_spreadsheets_error_value_is_missing(error):
    numbers, text = read(f"n,t\n1,a\n{error},#1\n"), read(f"n,t\n1,{error}\n2,#tag!\n")
    np.testing.assert_array_equal(numbers.frame["n"], [1, np.nan])
    assert text.frame["t"].isna().tolist() == [True, False]
    assert numbers.notes == (f"In 'n', {error!r} was read as missing.",)


def test_labels_that_differ_in_spaces_round_them_are_one_with_a_note():
    table = read("n,left\n1,yes \n2,yes\n3,no\n")
    assert table.frame["left"].tolist() == ["yes", "yes", "no"]
    assert "'yes ', 'yes' differ only in spaces" in table.notes[0]


def test_a_tables_options_read_it_the_same_way_again(tmp_path):
    (tmp_path / "t.csv").write_bytes(content := "a;b\nŁ;x\n1.234;y\n".encode("cp1250"))
    table = read(content, header_row=2, decimal=",", encoding="cp1250")
    assert table.options == {"header_row": 2, "decimal": ",", "encoding": "cp1250"}
    again = read_table_file(tmp_path / "t.csv", **table.options)
    assert again.frame.to_dict("list") == {"Ł": [1234], "x": ["y"]}
