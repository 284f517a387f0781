"""The conversion as a scikit-learn classifier."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_array, check_random_state, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from bornagain.model.guarantee import Objective
from bornagain.model.pruning import prune
from bornagain.model.region import Within
from bornagain.questions.conversion.api import convert
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import DEFAULT_MEMORY
from bornagain.runtime.pickling import Pickled


class BornAgainClassifier(Pickled, ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Fit a tree ensemble, then predict with its born-again tree.

    `estimator` is any model that `load_forest` takes, by default a random forest of 10 trees of
    depth 3. It is cloned and fitted; wrap a fitted one in `FrozenEstimator` to keep it as it is.
    `prune` prunes the tree with the training rows. `random_state`, if set, seeds the estimator as
    well. The other parameters are those of `load_forest` and `convert`.

    After `fit`, `estimator_` is the ensemble, `result_` the conversion's `Result` and `tree_` the
    tree that predicts, whose `guarantee` says how it relates to the ensemble.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str = "auto",
        objective: Objective = "depth",
        prune: bool = False,
        vote: str | None = None,
        missing: Iterable[str | int] | None = None,
        within: Within | None = None,
        time_limit: float | None = 60,
        memory_limit: float | None = DEFAULT_MEMORY,
        max_depth: int | None = None,
        max_leaves: int = 32,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.objective = objective
        self.prune = prune
        self.vote = vote
        self.missing = missing
        self.within = within
        self.time_limit = time_limit
        self.memory_limit = memory_limit
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.random_state = random_state

    def fit(self, X: Any, y: Any, *, test_data: Any = None, **fit_params: Any) -> Self:
        """`test_data` is as in `convert`. `fit_params` go to the estimator's own `fit`."""
        validate_data(self, X, y, skip_check_array=True)
        estimator, seed = clone(self._estimator()), self._seed()
        frozen = isinstance(estimator, FrozenEstimator)
        if seed is not None and not frozen:
            names = (n for n in estimator.get_params() if n.rpartition("__")[2] == "random_state")
            estimator.set_params(**dict.fromkeys(names, seed))
        self.estimator_ = estimator.estimator if frozen else estimator.fit(X, y, **fit_params)
        self.classes_ = self.estimator_.classes_
        X = X.tocsr() if sparse.issparse(X) else X
        self.result_ = convert(
            load_forest(read_model(self.estimator_, X), self.vote, missing=self.missing),
            self.method,
            self.objective,
            X,
            self.within,
            self.time_limit,
            memory_limit=self.memory_limit,
            max_depth=self.max_depth,
            max_leaves=self.max_leaves,
            random_state=seed or 0,
            test_data=test_data,
        )
        self.tree_ = prune(self.result_.tree, X) if self.prune else self.result_.tree
        return self

    def predict(self, X: Any) -> np.ndarray:
        X = self._checked(X)
        return self.tree_.predict(X).astype(self.classes_.dtype)

    @available_if(lambda self: hasattr(self._estimator(), "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The ensemble's mean probabilities in each row's leaf, with columns as in `classes_`."""
        X = self._checked(X)
        return self.tree_.predict_proba(X)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        domain = self.tree_.domain
        if not (hasattr(X, "columns") or any(feature.categories for feature in domain.features)):
            # For the errors that scikit-learn's users know. Other rows are checked by the tree.
            allow_nan = get_tags(self).input_tags.allow_nan or domain.missing.any()
            X = check_array(
                X, accept_sparse="csr", ensure_all_finite="allow-nan" if allow_nan else True
            )
        if not (hasattr(X, "columns") and len(self.tree_.required) < len(domain)):
            validate_data(self, X, reset=False, skip_check_array=True)
        return X

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self._estimator())
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.sparse = inner.input_tags.sparse
        return tags

    def _estimator(self) -> Any:
        if self.estimator is None:
            return RandomForestClassifier(n_estimators=10, max_depth=3)
        return self.estimator

    def _seed(self) -> int | None:
        if self.random_state is None or isinstance(self.random_state, int):
            return self.random_state
        return int(check_random_state(self.random_state).randint(2**31))
