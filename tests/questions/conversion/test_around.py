import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.questions.conversion.around import limits_of
from bornagain.questions.importance import features_by_importance

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(400, 6)).round(2), columns=[*"abcdef"])
X.loc[::9, "b"] = np.nan
Y = X.a + X.b.fillna(1) * X.c + RANDOM.normal(size=400) > 0


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(15, max_depth=6, random_state=0).fit(X, Y)


def around(model, case, **options):
    return bornagain.convert(model, data=X, around=case, **options)


@pytest.mark.parametrize("position", [0, 1, 2])  # the first has a missing value
def test_the_tree_is_small_and_matches_the_model_round_the_case(model, position):
    case = X.iloc[[position]]
    result = around(model, case, time_limit=None, max_leaves=16)
    tree = result.tree
    assert result.faithful and tree.n_leaves <= 16
    assert any(span.low < span.high for span in tree.region.spans)
    drawn = {
        name: RANDOM.uniform(max(span.low, -4), min(span.high, 4), 500)
        if span.has_values
        else np.full(500, np.nan)
        for name, span in zip(X, tree.region.spans, strict=True)
    }
    rows = pd.concat([case, pd.DataFrame(drawn)])
    assert (tree.predict(rows) == model.predict(rows)).all()
    again = bornagain.convert(model, "exact", "leaves", X, limits_of(tree.region)).tree
    assert again.region.spans == tree.region.spans


def test_a_forest_with_a_small_tree_keeps_the_whole_space():
    stumps = RandomForestClassifier(3, max_depth=1, random_state=0).fit(X, Y)
    assert not around(stumps, X.iloc[1].tolist()).tree.region.narrowed


def test_the_region_stays_inside_the_one_that_was_given(model):
    span = around(model, X[X.a > 0].head(1), within={"a": (0, None)}, max_leaves=8).tree.region
    assert span.spans[0].low >= 0
    with pytest.raises(bornagain.BornAgainError, match="outside"):
        around(model, X[X.a < 0].head(1), within={"a": (0, None)})
    with pytest.raises(bornagain.BornAgainError, match="one row"):
        around(model, X.head(2))
    with pytest.raises(bornagain.BornAgainError, match="leave out `method`"):
        around(model, X.head(1), method="approximate")
    with pytest.raises(bornagain.BornAgainError, match="needs data"):
        bornagain.convert(model, around=X.head(1))


def test_the_case_may_lack_a_value_that_every_training_row_has(model):
    case = X.iloc[[1]].assign(c=np.nan)
    assert around(model, case, max_leaves=4).tree.predict(case) == model.predict(case)


def test_features_are_ranked_by_what_they_do_to_real_rows():
    label = (X.e > 0) ^ (RANDOM.random(400) < 0.1)
    forest = bornagain.load_forest(RandomForestClassifier(10, random_state=0).fit(X, label), data=X)
    ranked = features_by_importance(forest, forest.encode(X))
    assert ranked[0] == 4 and sorted(ranked) == [*range(6)]
