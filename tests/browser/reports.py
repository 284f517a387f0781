"""What the browser tests of the report share: a way to open one, and a model with its rows."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    RandomForestClassifier,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from bornagain.exports.subject import Subject
from bornagain.questions.conversion.approximate import by_approximation
from bornagain.questions.conversion.task import make_task
from bornagain.runtime.budget import Budget
from bornagain.study.report.contents import ReportContents
from bornagain.study.report.page import report_html

TOWNS = ["Ayr", "Bath", "Cork", "Derry", "Ely"]

# Types each row into the form as a visitor would, and reads what the page then says.
FILL_IN = """rows => rows.map(row => {
  let control;
  for (const [index, text] of row.entries()) {
    const found = document.getElementById(`feature-${index}`);
    if (!found) continue;
    control = found;
    const option = control.options && [...control.options].find(each => each.textContent === text);
    control.value = option ? option.value : text;
  }
  control?.dispatchEvent(new Event("input"));
  const read = selector => document.querySelector(selector)?.textContent ?? null;
  return {
    path: [...document.querySelectorAll("#path li")].map(step => Number(step.dataset.node)),
    tree: read("#tree-answer .chip"),
    grade: read("#tree-answer .badge"),
    tree_figure: read("#tree-answer .probability"),
    model: read("#model-answer .chip"),
    model_figure: read("#model-answer .probability"),
  };
})"""


@pytest.fixture
def show(page, tmp_path):
    """Opens a report offline. A script error, or a request for anything else, fails the test."""
    path, faults = tmp_path / "report.html", []
    page.context.set_offline(True)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda sent: sent.url != path.as_uri() and faults.append(sent.url))

    def show(contents):
        contents = ReportContents(contents) if isinstance(contents, Subject) else contents
        path.write_text(report_html(contents), encoding="utf-8")
        page.goto(path.as_uri())
        return path

    yield show
    assert faults == []


@cache
def table(n_classes=2, gaps=True):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "income": generator.normal(50, 15, 900).round(2),
            "debt": generator.gamma(2, 5, 900),
            "visits": generator.integers(0, 9, 900),
            "town": generator.choice(TOWNS, 900),
        }
    )
    score = X.income / 15 - X.debt / 7 + X.town.isin(TOWNS[::2]) + generator.normal(0, 0.7, 900)
    if gaps:
        X["debt"] = X.debt.mask(generator.random(900) < 0.15)
    return X, pd.qcut(score, n_classes, labels=False).to_numpy()


def encoded(estimator):
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["town"]
    return make_pipeline(make_column_transformer(one_hot, remainder="passthrough"), estimator)


def small_forest(seed=0):
    return RandomForestClassifier(4, max_depth=5, random_state=seed)


def quick_tree(forest, X):
    task = replace(make_task(forest, X, None), max_leaves=8)
    return by_approximation(task, Budget(None), draft=True).tree
