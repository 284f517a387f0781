"""The share of held-out rows under proven rules, for real tables and models of 100 trees.

    REAL_TABLES=folder python -m benchmarks.rules [--only targets others fifty] [--seconds 60]

Each rule is also put to the model's own `predict`, on rows drawn inside it and on its edges. The
exit status is 1 if one disagrees. Linux and macOS.
"""

import argparse
import sys
import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import bornagain
from benchmarks.measure import measure
from benchmarks.real import Fitted, fit
from bornagain.model.rows import decode
from bornagain.model.rules import Rule

N_DRAWN = 2000
FAR = 1e9
TARGETS = (("adult", "tuned"), ("adult", "boosted"), ("adult", "default"), ("german", "tuned"))
OTHERS = (("adult", "tuned"), ("adult", "xgboost"), ("adult", "lightgbm"), ("german", "tuned"))
# Table, model, whether one-hot, most rules, most features.
RUNS = {
    "targets": [(*pair, False, 10, features) for pair in TARGETS for features in (6, None)],
    "others": [(*pair, True, 10, features) for pair in OTHERS for features in (6, None)],
    "fifty": [(*pair, False, 50, 6) for pair in TARGETS],
}


def rows_inside(rule: Rule, rows: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    """Each value is one of the data's, one from anywhere in its range, or an end of that range."""
    columns = []
    for span, values in zip(rule.region.spans, rows.T, strict=True):
        if span.codes is not None:
            columns.append(random.choice(sorted(span.codes), N_DRAWN))
            continue
        low, high = max(span.low, -FAR), min(span.high, FAR)
        seen = random.choice(values, N_DRAWN).clip(low, high)
        anywhere = random.uniform(seen.min(), seen.max(), N_DRAWN)
        columns.append(np.choose(random.integers(4, size=N_DRAWN), [seen, anywhere, low, high]))
    return decode(rule.region.domain, np.column_stack(columns).astype(float))


def run(fitted: Fitted, max_rules: int, max_features: int | None, seconds: float) -> dict[str, Any]:
    model, train, test, _ = fitted
    started, early = time.perf_counter(), []

    def watch(progress: Any) -> None:
        if progress.elapsed <= 10:
            early[:] = [progress.interim]

    rules = bornagain.find_rules(
        model, train, max_rules, max_features, None, seconds, progress=watch
    )
    took = time.perf_counter() - started
    rows, random = bornagain.load_forest(model).encode(train), np.random.default_rng(0)
    wrong = [model.predict(rows_inside(rule, rows, random)) != rule.prediction for rule in rules]
    return {
        "held out": rules.coverage(test),
        "after 10 s": early[0].coverage(test) if early[0] else 0.0,
        "training": rules.coverage(train),
        "rules": len(rules),
        "classes": len({rule.prediction for rule in rules}),
        "seconds": took,
        "verified": bool(bornagain.verify(model, rules)),
        "disagreements": int(np.sum(wrong)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    bornagain.find_rules(*fit("german", "boosted")[:2], time_limit=1)
    failed = False
    for table, model, one_hot, *limits in (each for name in options.only for each in RUNS[name]):
        measured = measure(partial(run, fit(table, model, one_hot), *limits, options.seconds))
        figures = measured.value | {"MB": measured.megabytes}
        words = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
        print(f"{table}, {model}{', one-hot' * one_hot}, limits {limits}: {words}", flush=True)
        failed |= figures["disagreements"] > 0 or not figures["verified"]
    sys.exit(failed)


if __name__ == "__main__":
    main()
