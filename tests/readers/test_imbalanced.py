"""imbalanced-learn's ensembles decide as they do themselves."""

import pytest
from sklearn.tree import DecisionTreeClassifier

from bornagain import BornAgainError, load_forest
from tests.readers.sources import assert_reproduces, loaded, numbers

ensemble = pytest.importorskip("imblearn.ensemble", reason="it lags behind scikit-learn")
TREE = DecisionTreeClassifier(max_depth=2)
MODELS = {
    "forest": ensemble.BalancedRandomForestClassifier(4, max_depth=2, random_state=0),
    "bagging": ensemble.BalancedBaggingClassifier(TREE, 4, max_features=2, random_state=0),
    "boosting": ensemble.RUSBoostClassifier(TREE, n_estimators=4, random_state=0),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_equals_the_model(name, n_classes):
    X, y = numbers(0, n_classes + 1)
    model = MODELS[name].fit(X, y.clip(1))
    for container in (None, "joblib", "skops"):
        assert_reproduces(model, X, loaded(model, container), convert=container is None)


def test_what_is_refused():
    with pytest.raises(BornAgainError, match="not fitted"):
        load_forest(ensemble.BalancedRandomForestClassifier())
    with pytest.raises(BornAgainError, match="EasyEnsembleClassifier cannot be converted"):
        load_forest(ensemble.EasyEnsembleClassifier(2).fit(*numbers(0)))
