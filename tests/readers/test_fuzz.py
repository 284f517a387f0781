"""Damaged files of every format that we parse ourselves: each loads, or gets one clear message.

`FUZZ_ROUNDS=20000` makes it a long run, which is best given a cap by `timeout` and `ulimit -v`.
"""

import os
import pickle
import random
import re
from functools import cache

import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import bornagain
from bornagain.model import documents
from bornagain.model.region import Region

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))
ODD_VALUES = (b"-1", b"0", b"7", b"2147483648", b"1e400", b"9" * 25, b"null", b"nan", b"[]", b'"x"')
_NUMBER = re.compile(rb"-?[0-9][0-9.e]*")


@cache
def penguins():
    X = bornagain.load_sample("penguins").dropna()
    y = X.pop("species").astype("category").cat.codes
    return X[["island", "bill length (mm)", "body mass (g)"]].astype({"island": "category"}), y


def pipeline():
    X, y = penguins()
    steps = (OneHotEncoder(), ["island"]), (StandardScaler(), list(X)[1:])
    forest = RandomForestClassifier(2, max_depth=2, random_state=0)
    return make_pipeline(make_column_transformer(*steps), forest).fit(X, y)


def write_xgboost(path):
    XGBClassifier(n_estimators=1, max_depth=2, enable_categorical=True).fit(*penguins()).save_model(
        path
    )


def write_lightgbm(path):
    LGBMClassifier(n_estimators=1, num_leaves=3, verbose=-1).fit(*penguins()).booster_.save_model(
        path
    )


def write_paper(path):
    X, y = penguins()
    forest = RandomForestClassifier(2, max_depth=2, random_state=0).fit(X.iloc[:, 1:], y)
    bornagain.convert(forest).tree.save(path)


def write_tree(path):
    bornagain.convert(pipeline(), "approximate", data=penguins()[0], max_leaves=4).tree.save(path)


def write_rules(path):
    bornagain.find_rules(pipeline(), penguins()[0], 3, time_limit=None).save(path)


FORMATS = {
    "model.pkl": (lambda path: path.write_bytes(pickle.dumps(pipeline())), bornagain.load_forest),
    "model.ubj": (write_xgboost, bornagain.load_forest),
    "model.json": (write_xgboost, bornagain.load_forest),
    "lightgbm.txt": (write_lightgbm, bornagain.load_forest),
    "paper.tree": (write_paper, bornagain.load_forest),
    "tree.json": (write_tree, bornagain.load_tree),
    "rules.json": (write_rules, bornagain.load_rules),
}


def damaged(content, draw):
    start = draw.randrange(len(content))
    stop, kind = start + draw.choice([1, 2, 8, 60]), draw.randrange(8)
    if kind < 4 and (number := _NUMBER.search(content, start)):
        return content[: number.start()] + draw.choice(ODD_VALUES) + content[number.end() :]
    middle = [draw.randbytes(1) + content[start + 1 : stop], b"", content[start:stop] * 2]
    return content[:start] if kind == 7 else content[:start] + draw.choice(middle) + content[stop:]


def use(loaded):
    row = Region.whole(loaded.domain).example()[None]
    answer = loaded.apply(row) if isinstance(loaded, bornagain.Rules) else loaded.decide(row)
    assert len(answer) == 1 and str(loaded)


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_loads_or_is_refused_in_one_line(name, tmp_path):
    (write, read), path = FORMATS[name], tmp_path / name
    write(path)
    content, draw, n_refused = path.read_bytes(), random.Random(0), 0
    use(read(path))
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, draw))
        try:
            use(read(path))
        except bornagain.BornAgainError as error:
            assert len(str(error)) < 700 and "\n" not in str(error)
            n_refused += 1
    assert n_refused > ROUNDS / 10


def test_a_file_of_too_many_lists_is_refused_before_it_is_parsed(tmp_path):
    path = tmp_path / "tree.json"
    path.write_bytes(b"[" + b"[]," * documents.MOST_LISTS)
    with pytest.raises(bornagain.BornAgainError, match="over 5,000,000 lists"):
        bornagain.load_tree(path)
