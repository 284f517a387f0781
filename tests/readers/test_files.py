"""Model files: the ways they are saved, and what a damaged or hostile one can do."""

import bz2
import contextlib
import gzip
import io
import lzma
import pickle
import random
import zipfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import skops.io
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.model.region import Region
from bornagain.model.tree_file import to_json
from bornagain.readers.models import read_model_file
from bornagain.runtime import files
from tests.readers.sources import PAPER_FOREST, assert_same_forest, birds, joblib_bytes, numbers


@cache
def pipeline():
    columns = make_column_transformer(
        (OneHotEncoder(max_categories=3), ["island"]),
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["bill", "mass"]),
    )
    model = make_pipeline(columns, RandomForestClassifier(2, max_depth=2, random_state=0))
    return model.fit(*birds(0, gaps=0.1))


def fitted(model):
    return model.set_params(random_state=0).fit(*numbers(0, 3))


def xgboost():
    return fitted(XGBClassifier(n_estimators=1, max_depth=2, n_jobs=1))


def lightgbm():
    return fitted(LGBMClassifier(n_estimators=1, min_child_samples=9, n_jobs=1, verbose=-1))


@pytest.mark.parametrize("protocol", range(6))
def test_every_pickle_protocol(protocol):
    expected = bornagain.load_forest(pipeline())
    for content in (
        pickle.dumps(pipeline(), protocol),
        joblib_bytes(pipeline(), protocol=protocol),
    ):
        assert_same_forest(read_model_file(content, "model.sav"), expected)
    content = pickle.dumps(xgboost(), protocol)
    assert_same_forest(read_model_file(content, "model"), bornagain.load_forest(xgboost()))


@pytest.mark.parametrize("method", ["zlib", "gzip", "bz2", "xz", "lzma"])
@pytest.mark.parametrize("level", [1, 3, 9])
def test_every_joblib_compression(method, level):
    forest = read_model_file(joblib_bytes(pipeline(), compress=(method, level)), "model.joblib")
    assert_same_forest(forest, bornagain.load_forest(pipeline()))


def test_compressed_skops():
    content = skops.io.dumps(pipeline(), compression=zipfile.ZIP_DEFLATED)
    assert_same_forest(read_model_file(content, "model.skops"), bornagain.load_forest(pipeline()))
    with pytest.raises(BornAgainError, match="ZIP_DEFLATED"):
        read_model_file(skops.io.dumps(pipeline(), compression=zipfile.ZIP_BZIP2), "model.skops")


class Writer:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.write_text, (self.path, "ran")


@pytest.mark.parametrize("dumps", [pickle.dumps, lambda x: pickle.dumps(x, 0), joblib_bytes])
def test_a_pickle_that_would_write_a_file_writes_nothing(tmp_path, dumps):
    target = tmp_path / "proof"
    with pytest.raises(BornAgainError, match=r"write_text|getattr"):
        read_model_file(dumps(Writer(target)), "model.pkl")
    model = fitted(RandomForestClassifier(2))
    model.hidden = np.array([Writer(target)])  # joblib stores this as a pickle within the pickle
    assert read_model_file(dumps(model), "model.pkl").n_trees == 2
    assert not target.exists()
    pickle.loads(pickle.dumps(model))
    assert target.exists()


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("left_child", 10**9, "Tree 1, node 0: a child is not one of the nodes"),
        ("right_child", 0, "Tree 1, node 0: it is reached twice"),
        ("feature", 3, "Tree 1, node 0: its feature is not one of 0 to 2"),
        ("threshold", np.nan, "Tree 1, node 0: its threshold is not a number"),
    ],
)
def test_node_arrays_are_checked(field, value, message):
    model = fitted(RandomForestClassifier(2))
    model.estimators_[1].tree_.__getstate__()["nodes"][field][0] = value
    with pytest.raises(BornAgainError, match=f"model.joblib: {message}"):
        read_model_file(joblib_bytes(model), "model.joblib")


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "not a model file.*joblib"),
        (b'{"a": 1}', "not a model file"),
        (b"[" * 100_000, "damaged"),
        (b"binf\0\0\0?", "old binary format"),
        (b"\x04\x22\x4d\x18\x40", "LZ4"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (zipped("model.pkl", b""), "unpack it"),
        (pickle.dumps(np.zeros(3)), "ndarray cannot be converted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_model_is_named(content, message):
    with pytest.raises(BornAgainError, match=message):
        read_model_file(content, "upload")


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        zlib.compress,
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda x: zipped("schema.json", x),
    ],
)
def test_the_size_limit_holds_after_unpacking(monkeypatch, pack):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(BornAgainError, match="more than 1 MB"):
        read_model_file(pack(bytes(10**6 + 1)), "model")


FORMATS = {
    "pickle": lambda: pickle.dumps(pipeline()),
    "text pickle": lambda: pickle.dumps(pipeline(), 0),
    "joblib": lambda: joblib_bytes(pipeline()),
    "bagging": lambda: pickle.dumps(fitted(BaggingClassifier(n_estimators=2, max_samples=9))),
    "adaboost": lambda: joblib_bytes(fitted(AdaBoostClassifier(n_estimators=2))),
    "gradient": lambda: joblib_bytes(fitted(GradientBoostingClassifier(n_estimators=1))),
    "histogram": lambda: pickle.dumps(fitted(HistGradientBoostingClassifier(max_iter=1))),
    "xgboost pickle": lambda: pickle.dumps(xgboost()),
    "xgboost json": lambda: bytes(xgboost().get_booster().save_raw("json")),
    "xgboost ubjson": lambda: bytes(xgboost().get_booster().save_raw("ubj")),
    "lightgbm pickle": lambda: pickle.dumps(lightgbm()),
    "lightgbm": lambda: lightgbm().booster_.model_to_string().encode(),
    "paper": PAPER_FOREST.encode,
    "tree": lambda: to_json(bornagain.convert(pipeline(), "heuristic").tree).encode(),
}
WITH_CHECKSUM = {
    "zlib": lambda: joblib_bytes(pipeline(), compress=3),
    "gzip": lambda: joblib_bytes(pipeline(), compress="gzip"),
    "bz2": lambda: joblib_bytes(pipeline(), compress="bz2"),
    "xz": lambda: joblib_bytes(pipeline(), compress="xz"),
    "skops": lambda: skops.io.dumps(pipeline()),
}


def flipped(content, count):
    rng = random.Random(0)
    for _ in range(count):
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] ^= rng.choice([1, 2, 4, 8, rng.randrange(1, 256)])
        yield bytes(damaged)


@pytest.mark.parametrize("name", FORMATS | WITH_CHECKSUM)
def test_a_truncated_file_is_refused(name):
    content = (FORMATS | WITH_CHECKSUM)[name]().rstrip(b"\n")
    # Only files from LightGBM's Python package have this last line, so its loss cannot be told.
    end = content.index(b"\n\npandas_categorical") if name == "lightgbm" else len(content)
    for length in [*range(8), *random.Random(0).sample(range(end), 40), end - 1]:
        with pytest.raises(BornAgainError, match=r"^model"):
            read_model_file(content[:length], "model")


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@pytest.mark.parametrize("name", FORMATS)
def test_a_flipped_byte_gives_an_error_or_a_working_forest(name):
    n_refused = 0
    for damaged in flipped(FORMATS[name](), 100):
        try:
            forest = read_model_file(damaged, "model")
        except BornAgainError:
            n_refused += 1
        else:
            row = Region.whole(forest.domain).example()
            assert 0 <= forest.decide(row[None])[0] < len(forest.classes)
    assert n_refused


@pytest.mark.parametrize("name", WITH_CHECKSUM)
def test_a_checksum_lets_no_flipped_byte_change_the_forest(name):
    content = WITH_CHECKSUM[name]()
    expected = read_model_file(content, "model")
    for damaged in flipped(content, 60):
        with contextlib.suppress(BornAgainError):  # a time stamp, for one, is not checked
            assert_same_forest(read_model_file(damaged, "model"), expected)
