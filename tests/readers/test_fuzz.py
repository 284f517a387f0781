"""Damaged files of every format that we parse ourselves: each loads, or gets one clear message.

`FUZZ_ROUNDS=20000` makes it a long run, which is best given a cap by `timeout` and `ulimit -v`.
"""

import io
import json
import os
import pickle
import random
import re
import zipfile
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
from bornagain.study.contents import StudyContents
from bornagain.study.saved import archive
from bornagain.study.saved.file import open_study, save_study
from tests.study.works import penguin_work

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "120"))
ODD_VALUES = (b"-1", b"0", b"7", b"2147483648", b"1e400", b"9" * 25, b"null", b"nan", b"[]", b'"x"')
ODD_JSON = (-1, 0, 1, 7, 2**31, 10**25, 1e300, None, True, "", "a\nb" * 400, [], [[]], [-1], {})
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


def write_catboost(path):
    catboost = pytest.importorskip("catboost", reason="CatBoost has no build for this Python")
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    model = catboost.CatBoostClassifier(2, depth=2, one_hot_max_size=3, **quiet)
    model.fit(*penguins(), cat_features=["island"]).save_model(str(path), format=path.suffix[1:])


def write_paper(path):
    X, y = penguins()
    forest = RandomForestClassifier(2, max_depth=2, random_state=0).fit(X.iloc[:, 1:], y)
    bornagain.convert(forest).tree.save(path)


def write_tree(path):
    bornagain.convert(pipeline(), "approximate", data=penguins()[0], max_leaves=4).tree.save(path)


def write_rules(path):
    bornagain.find_rules(pipeline(), penguins()[0], 3, time_limit=None).save(path)


def write_study(path):
    path.write_bytes(save_study(penguin_work(), True))


def load_study(path):
    return open_study(path.read_bytes(), path.name)


FORMATS = {
    "model.pkl": (lambda path: path.write_bytes(pickle.dumps(pipeline())), bornagain.load_forest),
    "model.ubj": (write_xgboost, bornagain.load_forest),
    "model.json": (write_xgboost, bornagain.load_forest),
    "lightgbm.txt": (write_lightgbm, bornagain.load_forest),
    "catboost.cbm": (write_catboost, bornagain.load_forest),
    "catboost.json": (write_catboost, bornagain.load_forest),
    "paper.tree": (write_paper, bornagain.load_forest),
    "tree.json": (write_tree, bornagain.load_tree),
    "rules.json": (write_rules, bornagain.load_rules),
    "study.bornagain": (write_study, load_study),
}


def damaged(content, name, draw):
    """A checksum stops nearly all damage to an archive's bytes, so most goes to its members."""
    if name.endswith(".bornagain") and draw.random() < 0.85:
        return with_a_damaged_member(content, draw)
    if name.endswith(".json") and draw.random() < 0.5:
        return with_another_value(content, draw)
    return with_other_bytes(content, draw)


def with_a_damaged_member(content, draw):
    with zipfile.ZipFile(io.BytesIO(content)) as zipped:
        parts = {name: zipped.read(name) for name in zipped.namelist()}
    [name] = draw.choices(list(parts), [12 if name == "study.json" else 1 for name in parts])
    part = parts.pop(name)
    if draw.random() < 0.97:
        parts[name] = damaged(part, name, draw)
    return archive.pack(parts)


def with_another_value(content, draw):
    """Still JSON, with one value at any depth replaced or taken out."""
    holder = document = json.loads(content)
    while True:
        key = draw.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (holder[key] and isinstance(holder[key], dict | list)) or draw.random() < 0.15:
            break
        holder = holder[key]
    holder[key] = draw.choice(ODD_JSON)
    if draw.random() < 0.2:
        del holder[key]
    return json.dumps(document).encode()


def with_other_bytes(content, draw):
    start = draw.randrange(len(content))
    stop, kind = start + draw.choice([1, 2, 8, 60]), draw.randrange(8)
    if kind < 4 and (number := _NUMBER.search(content, start)):
        return content[: number.start()] + draw.choice(ODD_VALUES) + content[number.end() :]
    middle = [draw.randbytes(1) + content[start + 1 : stop], b"", content[start:stop] * 2]
    return content[:start] if kind == 7 else content[:start] + draw.choice(middle) + content[stop:]


def use(loaded):
    if isinstance(loaded, StudyContents):
        assert all(map(str, loaded.findings.values()))
        for part in (loaded.study.forest, loaded.rules, *(t.result.tree for t in loaded.trees)):
            if part is not None:
                use(part)
        return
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
        path.write_bytes(damaged(content, name, draw))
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
