"""Which row holds the names, when the file does not make it obvious."""

import io

import pandas as pd
import pytest

from bornagain import BornAgainError
from tests.readers.tables.files import read, workbook

TOWNS = ["north", "south", "west"]


def rows(line, n_rows=30):
    """`line` may use {i}, {age}, {town} and {left}."""
    return "".join(
        line.format(i=i + 1, age=20 + 7 * i % 45, town=TOWNS[i % 3], left=["no", "yes"][i % 2])
        + "\n"
        for i in range(n_rows)
    )


@pytest.mark.parametrize("title", ["", "Sales;2024\n"])
@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("region;2022;2023;2024;left", "{town};{age};{age};{i};{left}"),
        ("region;2022;2023;2024;left", "{town};19{age};20{age};20{age};{left}"),
        ("2021;2022;2023;2024;2025", "{age};{i};{age};1{age};{i}"),
        ("10;20;30;40;50;60;left", "{age};{age};{age};{age};{age};{age};{left}"),
        ("400.5;410;433;470;kind", "0.{age};0.{age};0.{i};0.{age};{town}"),
    ],
)
def test_names_may_be_numbers(title, header, line):
    frame = read(f"{title}{header}\n{rows(line)}").frame
    assert (list(frame), len(frame)) == (header.split(";"), 30)


@pytest.mark.parametrize(
    "text",
    [
        rows("{town},{left},{town}"),
        rows("{i},{age},{town}"),
        rows("C{i},2024-01-{age},{left}"),
        rows("{i}%,{town}"),
        "NA,north,no\n" + rows("{age},{town},{left}", 29),
        "0,1,yes\n" + rows("{i},{age},{left}", 29),
        "39,rare\n41,odd\n22,new\n" + rows("{age},{town}", 27),
        "1,2,3\n" + rows("{i},{age},{i}", 29),
        "5.1,3.5,1.4,0.2,rare\n" + rows("4.{i},3.{age},1.{i},0.{i},{town}", 29),
    ],
)
def test_a_first_row_of_values_is_kept(text):
    table = read(text)
    assert (table.header_row, len(table.frame)) == (0, 30)
    assert "read without a header" in table.notes[0]


def test_names_over_text_are_a_header_even_if_one_is_a_value():
    table = read("region,north,left\n" + rows("{town},{town},{left}"))
    assert (list(table.frame), table.notes) == (["region", "north", "left"], ())


def test_a_header_that_cannot_be_told_is_named_as_the_doubt():
    text = "ann,lee\nbo,kim\ncy,roy\n"
    assert "it may hold values. If so, choose header row 0" in read(text).notes[0]
    assert read(text, header_row=1).notes == ()
    assert len(read(text, header_row=0).frame) == 3


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("age,size,town,left\nyears,cm,,\n", ["age", "size", "town", "left"]),
        ("age,size,town,left\n(years),[cm],-,yes/no\n", ["age", "size", "town", "left"]),
        ("body,body,home,home\nage,size,town,left\n", ["age", "size", "town", "left"]),
        ("age,age,job,job\nmin,max,min,max\n", ["age min", "age max", "job min", "job max"]),
        ("age,,job,\nmin,max,min,max\n", ["age min", "age max", "job min", "job max"]),
        ("age,,town,left\nmin,max,,\n", ["age min", "age max", "town", "left"]),
    ],
)
def test_a_header_of_two_rows(header, names):
    body = rows("{age},{i},{town},{left}")
    expected = read(",".join(names) + "\n" + body).frame
    cells = [line.split(",") for line in (header + body).splitlines()]
    for content in (header + body, workbook(Data=cells)):
        table = read(content)
        pd.testing.assert_frame_equal(table.frame, expected)
        assert table.notes == ("Rows 1 and 2 were read as one header of two rows.",)
        pd.testing.assert_frame_equal(read(content, header_row=table.header_row).frame, expected)


def test_two_levels_of_names_as_pandas_saves_them():
    columns = pd.MultiIndex.from_product([["h", "w"], ["min", "max"]])
    frame = pd.DataFrame([[1, 7, 2, 5]] * 9, columns=columns)
    frame.to_excel(saved := io.BytesIO())
    for content in (frame.to_csv(), saved.getvalue()):
        assert list(read(content).frame) == ["Unnamed: 0", "h min", "h max", "w min", "w max"]


def test_a_second_header_row_over_text_is_named_as_the_doubt():
    table = read("q1,q2\nWhere do you live?,Did you leave?\n" + rows("{town},{left}"))
    assert "Row 2 was read as values, but it is unlike the others" in table.notes[0]


def test_a_word_in_the_first_row_of_values_is_no_second_header():
    frame = read("age,town\nunknown,north\n" + rows("{age},{town}")).frame
    assert frame["age"][0] == "unknown"


@pytest.mark.parametrize("separator", [";", ",", "\t"])
@pytest.mark.parametrize("row_name", ['"{i}"', '"car {i}"'])
@pytest.mark.parametrize("first", ["{age}", "{left}"])
def test_row_names_with_no_name_above_them(separator, row_name, first):
    header, line = '"a","town","left"\n', first + ',"{town}","{left}"'
    table = read((header + rows(f"{row_name},{line}")).replace(",", separator))
    expected = read(header + rows(line)).frame
    pd.testing.assert_frame_equal(table.frame.drop(columns="Unnamed: 0"), expected)
    assert "row's name" in table.notes[0]


def test_decimal_commas_between_commas_are_not_taken_for_row_names():
    with pytest.raises(BornAgainError, match="has 3 cells, but row 1 has 2"):
        read("size,town\n" + rows("{age},5,{town}"))
