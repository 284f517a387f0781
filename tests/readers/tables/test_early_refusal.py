"""A table past a limit is refused before its cells are collected, and no other table is."""

import csv
import gzip
import io
import random
import re
import tracemalloc

import pandas as pd
import pyarrow.parquet as pq
import pytest

from bornagain import BornAgainError
from bornagain.readers.tables import formats, limits, shape
from tests.readers.tables.files import read, workbook

ROWS = {
    "plain": "ab,cd,ef\n",
    "quoted": '"ab","c,d","e""f"\r\n',
    "old Mac": '"ab","c\rd",ef\r',
    "inches": '5" pipe,"c,d",ef\n',
    "padded": '"ab", "c,d", "ef"\n',
}


def fail(*_, **__):
    pytest.fail("The cells were parsed")


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_text_is_read_at_the_limit_and_not_parsed_past_it(row, pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 90)
    assert read(pack(row * 30), header_row=0).frame.shape == (30, 3)
    monkeypatch.setattr(formats, "_csv_rows", fail)
    with pytest.raises(BornAgainError, match="more than 90 cells"):
        read(pack(row * 31))


def test_one_long_quoted_row_is_not_parsed(monkeypatch):
    monkeypatch.setattr(formats, "_csv_rows", fail)
    with pytest.raises(BornAgainError, match="more than 20,000 columns"):
        read("a,b\n1,2\n" * 500 + '"a",' * 30_000)


def test_refusing_text_takes_less_memory_than_the_file(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 4_000_000)
    content = ROWS["quoted"].encode() * 1_400_000
    tracemalloc.start()
    try:
        with pytest.raises(BornAgainError, match="cells"):
            read(content, encoding="utf-8")
        assert tracemalloc.get_traced_memory()[1] < len(content) / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("block", [1, 3, 100])
def test_the_counts_are_those_of_the_csv_module(block, monkeypatch):
    counted, chance = [], random.Random(block)
    monkeypatch.setattr(shape, "_BLOCK", block)
    monkeypatch.setattr(shape, "check_shape", lambda *counts: counted.append(counts[:2]))
    for _ in range(300):
        text = "".join(chance.choices('a,,"" \n', k=24)) + "\n"
        padded = re.search('(^|[\n,]) +"', text) is not None
        *rows, last = csv.reader([*text.splitlines(True), "\n"], skipinitialspace=padded)
        if not last:  # every quote is closed
            shape.check_text_shape(io.StringIO(text), ",", "table.csv")
            assert counted[-1] == (len(rows), max(1, *map(len, rows))), text


def test_a_workbook_is_refused_after_its_first_rows(monkeypatch):
    content = workbook(Data=[["a", "b"], *([1, 2] for _ in range(998)), [1, 2, 3]])
    monkeypatch.setattr(limits, "MAX_CELLS", 3_000)
    assert len(read(content).frame) == 999
    cells = []
    monkeypatch.setattr(limits, "MAX_CELLS", 2_999)
    monkeypatch.setattr(formats, "_cell_text", lambda value: cells.append(value) or "")
    with pytest.raises(BornAgainError, match="more than 2,999 cells"):
        read(content)
    assert len(cells) <= 200


def test_parquet_is_refused_by_its_metadata(monkeypatch):
    content = pd.DataFrame({"a": range(100)}).to_parquet()
    monkeypatch.setattr(limits, "MAX_CELLS", 99)
    monkeypatch.setattr(pq, "ParquetFile", fail)
    with pytest.raises(BornAgainError, match="more than 99 cells"):
        read(content)
