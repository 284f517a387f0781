import gzip
import io
import random
import zipfile

import pandas as pd
import pytest

from bornagain import BornAgainError
from bornagain.readers.tables import limits
from bornagain.runtime import files
from tests.readers.tables.files import CLEAN, EXPECTED, expected_rows, read, workbook

FILES = {
    "csv": CLEAN.encode(),
    "utf-16": EXPECTED.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "xlsx": workbook(Data=expected_rows()),
    "parquet": EXPECTED.to_parquet(),
}


def outcome(content):
    """The table, or None if it is refused. Any other error fails the test."""
    try:
        return read(content).frame
    except BornAgainError:
        return None


@pytest.mark.parametrize("kind", ["gzip", "xlsx", "parquet"])
def test_a_truncated_file_is_refused(kind):
    content = FILES[kind]
    for size in random.Random(0).sample(range(len(content)), 40):
        assert outcome(content[:size]) is None


def test_truncated_text_is_refused_unless_it_ends_in_a_last_column():
    for size in range(len(CLEAN)):
        frame = outcome(CLEAN[:size])
        if frame is not None:
            assert frame["age"].tolist() == EXPECTED["age"][: len(frame)].tolist()
            assert CLEAN[:size].rstrip("\n,").splitlines()[-1].count(",") >= 4


@pytest.mark.parametrize("kind", FILES)
def test_flipped_bytes_give_a_table_or_a_clear_error(kind):
    generator, refused = random.Random(1), 0
    for _ in range(80):
        content = bytearray(FILES[kind])
        for _ in range(generator.randint(1, 4)):
            content[generator.randrange(len(content))] = generator.randrange(256)
        frame = outcome(bytes(content))
        refused += frame is None
        if frame is not None and kind in ("gzip", "xlsx"):  # these have checksums
            pd.testing.assert_frame_equal(frame, EXPECTED)
    assert refused


def test_random_text_gives_a_table_or_a_clear_error():
    generator, n_read = random.Random(2), 0
    pieces = [*",,,;;\n\n\n\t\"' .-%$()#eE", "1", "000", "25", "NA", "true", "é", "inf", "Total"]
    for _ in range(400):
        frame = outcome("".join(generator.choices(pieces, k=generator.randint(1, 25))))
        if frame is not None:
            n_read += 1
            assert frame.columns.is_unique
            assert len(frame)
    assert n_read


@pytest.mark.parametrize("kind", FILES)
def test_the_limit_on_cells(kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 20)
    with pytest.raises(BornAgainError, match="more than 20 cells"):
        read(FILES[kind])


def test_the_limit_on_columns():
    with pytest.raises(BornAgainError, match="more than 20,000 columns"):
        read(("a," * 20_000 + "b\n") * 2)


def test_the_limit_on_size_holds_after_unpacking(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1_000_000)
    archive = io.BytesIO(FILES["xlsx"])
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/large.xml", bytes(2_000_000))
    large = pd.DataFrame({"a": ["x" * 2_000_000]}).to_parquet(compression="zstd")
    for content in (archive.getvalue(), gzip.compress(bytes(2_000_000)), large):
        assert len(content) < 100_000
        with pytest.raises(BornAgainError, match="unpacked, holds more than 1 MB"):
            read(content)
