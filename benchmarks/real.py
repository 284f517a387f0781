"""Five real tables, and the models of 100 trees that people fit to them.

`REAL_TABLES` names a folder with a .csv.gz file for each of TABLES, which has the target last.
"""

import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

TUNED_ON = ("adult", "german")
TABLES = (*TUNED_ON, "taiwan", "mortgages", "jobs")
MODELS = {
    "tuned": lambda: RandomForestClassifier(max_depth=8, min_samples_leaf=5, random_state=0),
    "boosted": lambda: GradientBoostingClassifier(max_depth=4, random_state=0),
    "default": lambda: RandomForestClassifier(random_state=0),
    "xgboost": lambda: XGBClassifier(n_jobs=1),
    "lightgbm": lambda: LGBMClassifier(n_jobs=1, verbose=-1),
}


class Fitted(NamedTuple):
    model: Any
    train: pd.DataFrame
    test: pd.DataFrame
    test_labels: pd.Series


def read_table(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The features, and whether each row has the rarer label."""
    if not (folder := os.environ.get("REAL_TABLES")):
        print(f"Skipped: set REAL_TABLES to a folder with {name}.csv.gz.")
        sys.exit()
    table = pd.read_csv(Path(folder, f"{name}.csv.gz")).dropna()
    labels = table.pop(table.columns[-1])
    return table, labels == labels.value_counts().idxmin()


def fit(table: str, model: Any, one_hot: bool = False) -> Fitted:
    """Fit a model, or one of MODELS by name, to 70% of a table.

    Unless `one_hot`, each category is replaced by its rank in the share of the rarer label.
    """
    (X, y), model = read_table(table), MODELS[model]() if isinstance(model, str) else model
    texts = list(X.select_dtypes(exclude="number"))
    if one_hot:
        encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore"), texts
        model = make_pipeline(make_column_transformer(encoder, remainder="passthrough"), model)
    else:
        ranks = {name: y.groupby(X[name]).mean().rank(method="first") for name in texts}
        X = X.assign(**{name: X[name].map(rank).astype(int) for name, rank in ranks.items()})
    train, test, labels, test_labels = train_test_split(X, y, test_size=0.3, random_state=0)
    return Fitted(model.fit(train, labels), train, test, test_labels)
