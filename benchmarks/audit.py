"""Audits and comparisons of 100-tree models on real tables. Each call is timed whole.

python -m benchmarks.audit [false] [monotone] [versions] [--table adult]
"""

import argparse
import copy
import time
from functools import partial
from typing import Any

import numpy as np
from xgboost import XGBClassifier

import bornagain
from benchmarks.real import MODELS, TABLES, fit, read_table
from bornagain.questions.audit.result import Finding

RISING = {
    "adult": ["capital-gain", "education-num", "hours-per-week", "age"],
    "german": ["duration_in_month", "credit_amount"],
}
VERDICTS = {True: "proven", False: "refuted", None: "undecided"}


def timed(call: Any) -> tuple[Any, str]:
    began, cpu = time.perf_counter(), time.process_time()
    result = call()
    return result, f"{time.perf_counter() - began:5.2f} s ({time.process_time() - cpu:5.2f} s CPU)"


def one_claim(title: str, model: Any, data: Any, **claim: Any) -> Finding:
    [finding], seconds = timed(partial(bornagain.audit, model, data=data, **claim))
    if finding.holds is False:
        assert tuple(model.predict(finding.pair)) == finding.decisions
    [(relation, feature)] = claim.items()
    rows = (
        "no data" if data is None else f"{finding.rows_affected:,} of {finding.affected.n_rows:,}"
    )
    print(f"{title:18} {relation:10} {feature:18} {VERDICTS[finding.holds]:9} {seconds}  {rows}")
    return finding


def false_claims(table: str) -> None:
    ignored = {"adult": "gender", "german": "foreign_worker"}[table]
    for name in MODELS:
        model, _, test, _ = fit(table, name)
        for data in (test, None):
            one_claim(f"{table} {name}", model, data, ignores=ignored)
            one_claim(f"{table} {name}", model, data, rises_with=RISING[table][0])


def monotone(table: str) -> None:
    constraints = dict.fromkeys(RISING[table], 1)
    model, _, test, _ = fit(table, XGBClassifier(monotone_constraints=constraints, n_jobs=1))
    for feature in constraints:
        assert one_claim(f"{table} monotone", model, test, rises_with=feature).holds


def versions(table: str) -> None:
    for name in ("tuned", "boosted", "default"):
        old = fit(table, name).model
        for change, factor in (("a copy", 1), ("a tree scaled", 0.999), ("a tree reversed", -1)):
            new = copy.deepcopy(old)
            values = np.ravel(new.estimators_)[50].tree_.value
            if name == "boosted":
                values *= factor
            else:  # each leaf's shares, drawn towards a half or past it
                values[:] = values if factor == 1 else 0.5 + factor * (values - 0.5)
            verdict, seconds = timed(partial(bornagain.verify, old, new))
            if verdict.equivalent is False:
                assert old.predict(verdict.row) != new.predict(verdict.row)
            print(f"{table} {name:8} {change:16} {VERDICTS[verdict.equivalent]:9} {seconds}")


def warm_up(table: str) -> None:
    """Load the kernels, so that no figure includes that."""
    X, y = read_table(table)
    X = X.select_dtypes("number")
    model = XGBClassifier(n_estimators=3, monotone_constraints=(1,) * X.shape[1]).fit(X, y)
    bornagain.audit(model, rises_with=list(X), data=X[:100])


if __name__ == "__main__":
    parts = {"false": false_claims, "monotone": monotone, "versions": versions}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--table", choices=TABLES)
    options = parser.parse_args()
    warm_up(TABLES[0])
    for table in [options.table] if options.table else TABLES:
        for part in options.parts:
            parts[part](table)
