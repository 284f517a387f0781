"""The user's side of a use: their table, their fitted model, and its file. No bornagain here."""

import pickle
from functools import partial

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import ensemble, preprocessing, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import make_pipeline

from tests.uses.strategies import CATEGORIES, CODES, DUMMIES, LABELS, NAMES, SPELLINGS

N_TRAINING, N_NEW = 90, 30
THRESHOLD = 0.37
BANDS = [0.31, 0.62]


class Table:
    """`training` and `new` are DataFrames of the same types, and `y` is the first one's target."""

    def __init__(self, use):
        self.use = use
        self.columns = dict(zip(NAMES[use.names], use.columns, strict=False))
        self.categorical = [name for name, c in self.columns.items() if c.kind in CATEGORIES]
        random, n_rows = np.random.default_rng(use.seed), N_TRAINING + N_NEW
        cells, score = {}, random.normal(0, 0.15, n_rows)
        for name, column in self.columns.items():
            values, effect = _draw_column(column, random, n_rows)
            if column.gaps:
                gaps = random.random(n_rows) < 0.15
                values = np.where(gaps, None if column.gaps == "None" else np.nan, values)
                effect = np.where(gaps, random.random(), effect)
            cells[name], score = values, score + effect
        whole = self.typed(cells)
        self.training, self.new = whole[:N_TRAINING], whole[N_TRAINING:]
        ranks = score.argsort().argsort()[:N_TRAINING] / n_rows
        labels = LABELS[use.labels]
        self.y = ranks if labels is None else np.array(labels)[(ranks * len(labels)).astype(int)]

    def typed(self, cells):
        """A DataFrame of these values, in the table's types as far as they can hold them."""
        return pd.DataFrame(
            {name: _typed(c, list(cells[name])) for name, c in self.columns.items()}
        )

    def unusual(self):
        """Tables of a few rows, each with one kind of value that training may not have had."""
        some = {name: self.new[name][:4].tolist() for name in self.columns}
        for name, column in self.columns.items():
            values = {"NaN": np.nan}
            if column.kind == "object":
                values["None"] = None
            if column.kind in CATEGORIES:
                values["unseen"] = 5 if column.kind in ("code", "numbered category") else "Zell"
            for what, value in values.items():
                yield name, what, self.typed(some | {name: [value] * 4})


def _categories(column):
    return CODES if column.kind in ("code", "numbered category") else SPELLINGS[column.spelling]


def _draw_column(column, random, n_rows):
    """The values, and what each adds to the target."""
    if column.kind in CATEGORIES:
        values = _categories(column)
        weights = np.arange(len(values), 0, -1)
        chosen = random.choice(len(values), n_rows, p=weights / weights.sum())
        effects = random.permutation(len(values)) / (len(values) - 1)
        return np.array(values, object)[chosen], effects[chosen]
    share = random.random(n_rows)
    values = {
        "float": share * 4 - 2,
        "cents": (share * 9).round(2),
        "integer": (18 + share * 50).astype(int),
        "large integer": (20_000_000 + share * 300).astype(int),
        "float32": share * 4 - 2,
        "counts": np.maximum(share * 6 - 2, 0).astype(int),
        "boolean": share > 0.5,
    }[column.kind]
    return values, share if random.random() < 0.5 else 1 - share


def _typed(column, values):
    if column.kind in ("category", "ordered", "numbered category"):
        known = _categories(column)
        known = known if column.kind == "ordered" else sorted(known)
        unseen = [each for each in dict.fromkeys(values) if not pd.isna(each) and each not in known]
        return pd.Series(pd.Categorical(values, known + unseen, ordered=column.kind == "ordered"))
    if column.kind == "object":
        return pd.Series(values, dtype=object)
    if column.kind == "text":
        return pd.Series([*values, "text"])[:-1]  # pandas' own type for text, even if all are gaps
    numbers = pd.Series([np.nan if each is None else each for each in values])
    if column.kind == "float32":
        return numbers.astype("float32")
    if column.kind == "boolean" and numbers.isin([0, 1]).all():
        return numbers.astype(bool)
    return numbers.astype(float) if column.kind in ("float", "cents") else numbers


class Model:
    """A fitted model, with what its owner does to rows before they call it."""

    def __init__(self, use, table, version=0):
        self.use, self.table = use, table
        self.library = (version and use.new_library) or use.library
        self.dummies = table.categorical if use.encoder in DUMMIES else []
        self.native = table.categorical if use.encoder == "native" else []
        if self.library in ("lightgbm", "catboost") and self.native and use.rows == "polars":
            raise ValueError("These libraries can crash when they are given polars' categories.")
        rows, y = self.inputs(table.training), table.y
        if version:  # a model that has learned something else
            y = np.concatenate([y[:20][::-1], y[20:]])
        estimator = _estimator(self.library, use.labels == "amounts", use.seed, self.native)
        options = {}
        if (
            self.library == "lightgbm"
            and any(c.kind == "code" for c in use.columns)
            and self.native
        ):
            options["categorical_feature"] = [list(table.columns).index(n) for n in self.native]
        steps = _preprocessing(use, table)
        model = make_pipeline(*steps, estimator) if steps else estimator
        if use.wrapper == "frozen":
            from sklearn.frozen import FrozenEstimator

            self.fitted = FrozenEstimator(model.fit(rows, y))
        elif use.wrapper:
            self.fitted = _wrapped(model, use, np.unique(y).tolist()).fit(rows, y)
        else:
            self.fitted = model.fit(rows, y, **options)

    def given(self, frame):
        """The rows in the form in which the user holds them."""
        form = self.use.rows
        if form == "polars":
            import polars

            # Text that is all gaps would lose its type. test_uses.py has a test for such a column.
            return polars.from_pandas(frame).cast({polars.Null: polars.String})
        if form == "sparse":
            return sparse.csr_matrix(frame.to_numpy(float))
        if form == "array":
            return frame.to_numpy(None if frame.dtypes.nunique() == 1 else float)
        return frame[frame.columns[::-1]] if form == "reordered" else frame

    def inputs(self, frame):
        """The rows as the fitted model takes them."""
        if self.dummies:
            spread = partial(
                pd.get_dummies, columns=self.dummies, dummy_na=self.use.encoder.endswith("missing")
            )
            known = spread(self.table.training, drop_first=self.use.encoder.endswith("drop"))
            frame = spread(frame).reindex(columns=known.columns, fill_value=False)
        if self.library != "catboost":
            text = [n for n in self.native if self.table.columns[n].kind in ("text", "object")]
            frame = frame.astype(dict.fromkeys(text, "category"))
        return frame if self.use.rows == "reordered" else self.given(frame)

    def answers(self, frame):
        """The library's own decisions. With bands, each is the number of its band."""
        rows, use = self.inputs(frame), self.use
        if use.labels == "amounts":
            return np.digitize(self.fitted.predict(rows), BANDS).tolist()
        if use.cut == "bands":
            return np.digitize(self.fitted.predict_proba(rows)[:, 1], BANDS).tolist()
        classes = np.asarray(self.fitted.classes_).tolist()
        if use.cut:
            positive = int(not use.cut.endswith("first class"))
            reached = self.fitted.predict_proba(rows)[:, positive] >= THRESHOLD
            answers = [classes[positive if each else 1 - positive] for each in reached]
        else:
            answers = np.ravel(self.fitted.predict(rows)).tolist()
        return [classes.index(each) for each in answers] if self._loses_labels else answers

    def tells_none_from_nan(self, name):
        """Whether the encoder of a column of categories treats the two differently."""
        if name not in self.table.categorical or self.native or self.dummies:
            return False
        predict, outputs = getattr(self.fitted, "predict_proba", self.fitted.predict), []
        for blank in (None, np.nan):
            rows = self.table.new.copy()
            rows[name] = pd.Series([blank] * len(rows), rows.index, object)
            try:
                outputs.append(predict(rows).tolist())
            except (ValueError, TypeError):
                outputs.append("refused")
        return outputs[0] != outputs[1]

    @property
    def _loses_labels(self):
        return self.use.source.startswith("own") and self.library in ("xgboost", "lightgbm")

    @property
    def options(self):
        """What the user tells `load_forest`."""
        options = {"dummies": self.dummies} if self.dummies else {}
        if self.use.cut == "bands":
            return options | {"bands": BANDS}
        if self.use.cut.endswith("class"):
            place = int(self.use.cut.endswith("second class"))
            labels = [0, 1] if self._loses_labels else np.asarray(self.fitted.classes_).tolist()
            options["positive"] = labels[place]
        return options | {"threshold": THRESHOLD} if self.use.cut else options

    def source(self, folder):
        """The fitted object, or the path at which it is now saved."""
        how, model = self.use.source, self.fitted
        folder.mkdir()
        path = folder / "model.pkl"
        if how == "object":
            return model
        if how in ("joblib", "dict"):
            joblib.dump(model if how == "joblib" else {"model": model, "version": 3}, path)
        elif how in ("pickle", "mlflow"):
            path.write_bytes(pickle.dumps(model))
        elif how == "skops":
            import skops.io

            skops.io.dump(model, path)
        elif self.library == "lightgbm":
            model.booster_.save_model(path)
        elif self.library == "xgboost":
            model.save_model(path := path.with_suffix(".json" if how == "own text" else ".ubj"))
        else:
            model.save_model(str(path), format="json" if how == "own text" else "cbm")
        if how == "mlflow":
            (folder / "MLmodel").write_text("flavors:\n  sklearn:\n    pickled_model: model.pkl\n")
            return folder
        return path


def _estimator(library, regressor, seed, native):
    def kind(module, name):
        return getattr(module, name + ("Regressor" if regressor else "Classifier"))

    small = {"n_estimators": 3, "max_depth": 2, "random_state": seed}
    if library == "xgboost":
        import xgboost

        return kind(xgboost, "XGB")(**small, learning_rate=0.6, enable_categorical=True, n_jobs=1)
    if library == "lightgbm":
        import lightgbm

        few = {"min_child_samples": 3, "min_data_per_group": 3, "cat_smooth": 1}
        return kind(lightgbm, "LGBM")(**small, **few, learning_rate=0.6, n_jobs=1, verbose=-1)
    if library == "catboost":
        import catboost

        quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        categories = {"cat_features": tuple(native), "one_hot_max_size": 8} if native else {}
        return kind(catboost, "CatBoost")(**small, **quiet, **categories, learning_rate=0.6)
    if library == "balanced forest":
        from imblearn.ensemble import BalancedRandomForestClassifier

        return BalancedRandomForestClassifier(**small)
    if library == "histogram boosting":
        return kind(ensemble, "HistGradientBoosting")(
            max_iter=3,
            max_depth=2,
            learning_rate=0.6,
            min_samples_leaf=3,
            categorical_features=native or None,
        )
    if library == "gradient boosting":
        return kind(ensemble, "GradientBoosting")(**small, learning_rate=0.6)
    if library in ("random forest", "extra trees"):
        return kind(ensemble, library.title().replace(" ", ""))(**small)
    one = kind(tree, "DecisionTree")(max_depth=2, random_state=seed)
    if library == "decision tree":
        return one.set_params(max_depth=4)
    name = "Bagging" if library == "bagging" else "AdaBoost"
    return kind(ensemble, name)(one, n_estimators=3, random_state=seed)


def _encoder(name, seed):
    if name.startswith("contrib"):
        import category_encoders

        kind = name.split()[1].title().replace("-", "")
        return getattr(category_encoders, f"{kind}Encoder")()
    if name == "ordinal":
        return preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    if name == "target":
        return preprocessing.TargetEncoder(cv=2, random_state=seed)
    options = {
        "one-hot": {"handle_unknown": "ignore"},
        "one-hot, strict": {},
        "one-hot, drop": {"handle_unknown": "ignore", "drop": "first"},
        "one-hot, rare": {"handle_unknown": "infrequent_if_exist", "min_frequency": 20},
    }
    return preprocessing.OneHotEncoder(sparse_output=False, **options[name])


def _preprocessing(use, table):
    scalers = {
        "standard": preprocessing.StandardScaler,
        "min-max": preprocessing.MinMaxScaler,
        "robust": preprocessing.RobustScaler,
        "arcsinh": partial(preprocessing.FunctionTransformer, np.arcsinh),
        "quantile": partial(preprocessing.QuantileTransformer, n_quantiles=10),
        "power": preprocessing.PowerTransformer,
        "bins": partial(preprocessing.KBinsDiscretizer, 4, encode="ordinal", strategy="uniform"),
    }
    for_numbers = [SimpleImputer(strategy="median")] * use.imputer
    for_numbers += [scalers[use.scaler]()] if use.scaler else []
    if not table.categorical or use.encoder in ("native", *DUMMIES):
        return for_numbers
    if use.encoder.startswith("contrib"):
        return [_encoder(use.encoder, use.seed), *for_numbers]
    for_categories = [SimpleImputer(strategy="most_frequent")] * use.imputer
    encode = make_pipeline(*for_categories, _encoder(use.encoder, use.seed))
    rest = make_pipeline(*for_numbers) if for_numbers else "passthrough"
    return [ColumnTransformer([("categories", encode, table.categorical)], remainder=rest)]


def share_right(y, predicted):
    return np.mean(np.asarray(y) == predicted)


def _wrapped(model, use, classes):
    if use.wrapper == "search":
        return GridSearchCV(model, {}, cv=2)
    if use.wrapper == "fixed":
        return FixedThresholdClassifier(model, threshold=0.41, pos_label=classes[use.seed % 2])
    if use.wrapper == "tuned":
        scorers = {
            "f1 of the first class": make_scorer(f1_score, pos_label=classes[0]),
            "f1 of the second class": make_scorer(f1_score, pos_label=classes[1]),
            "a function": make_scorer(share_right),
        }
        scoring = scorers.get(use.scorer, use.scorer)
        return TunedThresholdClassifierCV(
            model, scoring=scoring, cv=0.3, thresholds=6, random_state=use.seed
        )
    if use.wrapper == "voting":
        return ensemble.VotingClassifier(
            [("a", model), ("b", model)], voting="soft", weights=[1, 2]
        )
    return CalibratedClassifierCV(model, method=use.wrapper, ensemble=False, cv=2)
