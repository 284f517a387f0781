from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.training.design_matrix import bin_edges
from bornagain.training.forests import PAPER_SETTINGS, TrainSettings, train

COLOURS = ["blue", "green", "red"]


def messy_table(seed=0, n_rows=120):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": generator.normal(1.65, 0.3, n_rows).round(2),
            "count": generator.integers(0, 30, n_rows),
            "colour": generator.choice(COLOURS, n_rows),
            "flag": generator.random(n_rows) < 0.5,
        }
    )
    for name in ("size", "colour"):
        frame[name] = frame[name].mask(generator.random(n_rows) < 0.15)
    score = (
        frame["size"].fillna(3) + (frame["colour"] == "red") + frame["flag"] + frame["count"] / 30
    )
    noisy = score + generator.normal(0, 0.3, n_rows)
    return frame.assign(label=np.array([7, -1, 30])[np.digitize(noisy, [2.7, 3.6])])


def plain_matrix(X, X_train, bins):
    """The same encoding, written the plain way with pandas."""
    numbers = [X[name].astype(float) for name in ("size", "count")]
    if bins:
        edges = [bin_edges(X_train[n.name].to_numpy(float), bins) for n in numbers]
        pairs = zip(numbers, edges, strict=True)
        numbers = [pd.cut(n, [-np.inf, *cuts, np.inf], labels=False) for n, cuts in pairs]
    return np.column_stack([*numbers, *(X["colour"] == c for c in COLOURS), X["flag"]])


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([None, 2, 10]), st.sampled_from([2, 5, None]))
def test_the_forest_predicts_as_scikit_learn_does(seed, bins, depth):
    trained = train(messy_table(seed), TrainSettings("label", None, 4, depth, seed=seed, bins=bins))
    model = RandomForestClassifier(4, max_depth=depth, random_state=seed)
    model.fit(plain_matrix(trained.X_train, trained.X_train, bins), trained.y_train)
    probes, generator = messy_table(seed + 1, 600), np.random.default_rng(seed)
    for name, cuts in zip(("size", "count"), trained.forest.hyperplanes(), strict=False):
        near = [*cuts, *np.nextafter(cuts, np.inf), *np.nextafter(cuts, -np.inf), np.nan, -9, 99]
        probes[name] = generator.choice(near, len(probes))
    for X in (probes, trained.X_test):
        expected = model.predict(plain_matrix(X, trained.X_train, bins))
        assert trained.forest.predict(X).tolist() == expected.tolist()


def test_features_keep_their_names_and_kinds():
    forest = train(messy_table(), TrainSettings("label")).forest
    assert [(f.name, f.kind, f.categories, f.missing) for f in forest.domain.features] == [
        ("size", "numeric", (), True),
        ("count", "integer", (), False),
        ("colour", "categorical", tuple(COLOURS), True),
        ("flag", "categorical", (False, True), False),
    ]
    assert forest.classes == (-1, 7, 30)


def test_the_papers_settings_leave_nine_thresholds_in_the_datas_units():
    frame = messy_table()
    forest = train(frame, replace(TrainSettings("label"), **PAPER_SETTINGS)).forest
    cuts = forest.hyperplanes()[0]
    assert (forest.vote, forest.n_trees) == ("hard", 10)
    assert 1 < len(cuts) <= 9
    assert frame["size"].min() < cuts.min() < cuts.max() < frame["size"].max()


def test_bins_have_equal_counts_and_never_split_a_value():
    assert bin_edges(np.arange(100.0), 4).tolist() == [24.5, 49.5, 74.5]
    assert bin_edges(np.array([1, 1, np.nan, 2, 4]), 10).tolist() == [1.5, 3]
    assert bin_edges(np.array([0, 1, 2, *[3] * 20]), 2).tolist() == [2.5]
    assert not len(bin_edges(np.array([np.nan]), 2))


def test_the_split_takes_a_share_of_each_class_and_keeps_a_rare_one():
    frame = pd.DataFrame({"x": np.arange(61) / 7, "y": ["a"] * 40 + ["b"] * 20 + ["c"]})
    trained = train(frame, TrainSettings("y", test_share=0.75))
    assert trained.y_test.value_counts().to_dict() == {"a": 30, "b": 15}
    assert sorted([*trained.X_train.index, *trained.X_test.index]) == list(range(61))
    assert train(frame, TrainSettings("y", test_share=0)).X_test.empty


def test_what_is_left_out_is_noted():
    frame = messy_table().assign(id=np.arange(120))
    frame["label"] = frame["label"].mask(frame.index < 3)
    trained = train(frame, TrainSettings("label"))
    assert "id" not in trained.forest.feature_names
    assert "'id' looks like an ID" in trained.notes[0]
    assert trained.notes[1] == "3 rows have no 'label' and could not be used."
    assert list(map(type, trained.forest.classes)) == [int] * 3


@pytest.mark.parametrize("dtype", [object, "category", "string", bool, "boolean", float])
def test_any_type_of_label_and_feature(dtype):
    column = pd.Series([True, False] * 10).astype(dtype)
    trained = train(pd.DataFrame({"x": column, "y": column}), TrainSettings("y"))
    assert trained.forest.predict(trained.X_test).tolist() == trained.y_test.tolist()


@pytest.mark.parametrize(
    ("columns", "changes", "message"),
    [
        ({}, {"target": "nope"}, "no column 'nope'"),
        ({}, {"features": ("size", "label")}, "'label' is the target"),
        ({}, {"features": ()}, "no feature to train on"),
        ({}, {"features": ("size", "size")}, "named twice"),
        ({}, {"target": "size"}, "'size' looks continuous"),
        ({}, {"n_trees": 0}, "number of trees"),
        ({}, {"bins": 1}, "number of bins"),
        ({}, {"test_share": 1}, "test share"),
        ({}, {"vote": "loud"}, "'soft' or 'hard'"),
        ({"label": "a"}, {}, "holds only 'a'"),
        ({"size": np.inf}, {}, "'size' is infinite"),
        ({"size": 1e300}, {}, "too large"),
        ({"day": pd.Timestamp("2024-01-01")}, {"features": ("day",)}, "'day' holds dates"),
    ],
)
def test_bad_input_names_its_cause(columns, changes, message):
    with pytest.raises(BornAgainError, match=message):
        train(messy_table().assign(**columns), replace(TrainSettings("label"), **changes))


def test_a_file_gives_the_forest_that_its_table_gives(tmp_path):
    frame = messy_table()
    frame.to_csv(tmp_path / "t.csv", index=False, sep=";", decimal=",")
    frame.to_parquet(tmp_path / "t.parquet")
    expected = train(frame, TrainSettings("label", bins=5, seed=3)).forest
    for name in ("t.csv", "t.parquet"):
        forest = bornagain.train_forest(tmp_path / name, "label", bins=5, seed=3).forest
        assert forest.domain == expected.domain
        assert np.array_equal(forest.flat.threshold, expected.flat.threshold)


def test_a_column_with_too_many_categories_is_left_out():
    surnames = [f"Name{row * 7 % 1200}" for row in range(4000)]
    table = pd.DataFrame({"surname": surnames, "age": [20, 50] * 2000, "left": [0, 1] * 2000})
    trained = bornagain.train_forest(table, "left", n_trees=1)
    assert trained.forest.feature_names == ("age",)
    assert "'surname' has 1,200 different values" in trained.notes[0]
    with pytest.raises(BornAgainError, match="limit"):
        bornagain.train_forest(table, "left", ["surname"])


def test_a_cut_off_for_the_first_class():
    table = pd.DataFrame({"age": [20, 20, 20, 50] * 50, "stays": ["no", "yes", "yes", "yes"] * 50})
    forest = bornagain.train_forest(table, "stays", threshold=0.2, positive="no").forest
    assert forest.predict(table[2:4]).tolist() == ["no", "yes"]
