"""A search for a change that is cancelled in the middle of a row."""

from threading import Event
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from bornagain import find_changes
from bornagain.questions.changes.cheapest import ChangeFinder


def test_the_best_change_so_far_is_kept_and_is_not_called_proven():
    X = np.random.default_rng(0).normal(size=(300, 6))
    model = RandomForestClassifier(20, max_depth=5, random_state=0).fit(X, X.sum(axis=1) > 0)
    cancel, find_cheaper = Event(), ChangeFinder._find_cheaper

    def cancel_the_proof(*arguments):
        cancel.set()
        return find_cheaper(*arguments)

    with patch.object(ChangeFinder, "_find_cheaper", cancel_the_proof):
        first, second = changes = find_changes(model, X[:2], data=X, cancel=cancel)
    assert not changes.complete and second.row is None
    assert (first.proven, first.stopped) == (False, "cancelled")
    assert model.predict([list(first.row.values())]) != model.predict(X[:1])
