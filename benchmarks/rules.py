"""The share of held-out rows under proven rules, for real tables and models of 100 trees.

    REAL_TABLES=folder python -m benchmarks.rules [--tables taiwan jobs] [--models tuned xgboost]

By default it runs `find_rules` with its default settings for three models on the three tables that
the search was not tuned on, and on Adult. That takes about five minutes on two cores.

Each rule is also put to the model's own `predict`, on rows drawn inside it and on its edges. The
exit status is 1 if one disagrees. Linux and macOS.
"""

import argparse
import sys
import time
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import bornagain
from benchmarks.measure import measure
from benchmarks.real import MODELS, TABLES, TUNED_ON, Fitted, fit
from bornagain.model.rows import decode
from bornagain.model.rules import Rule

N_DRAWN = 2000
FAR = 1e9
DEFAULT_TABLES = (*(table for table in TABLES if table not in TUNED_ON), "adult")
DEFAULT_MODELS = ("tuned", "default", "boosted")
ENDINGS = {"time": "time limit", "memory": "memory", None: "no better list"}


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


def run(fitted: Fitted, options: argparse.Namespace) -> dict[str, Any]:
    model, train, test, _ = fitted
    started = time.perf_counter()
    rules = bornagain.find_rules(
        model, train, options.max_rules, options.max_features or None, time_limit=options.seconds
    )
    took = time.perf_counter() - started
    rows, random = bornagain.load_forest(model).encode(train), np.random.default_rng(0)
    wrong = [model.predict(rows_inside(rule, rows, random)) != rule.prediction for rule in rules]
    return {
        "held out": f"{rules.coverage(test):.1%}",
        "training": f"{rules.coverage(train):.1%}",
        "seconds": f"{took:.1f}",
        "ending": "gave up" if rules.gave_up else ENDINGS[rules.stopped],
        "rules": len(rules),
        "classes": len({rule.prediction for rule in rules}),
        "verified": bool(bornagain.verify(model, rules)) if len(rules) else None,
        "disagreements": int(np.sum(wrong)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=DEFAULT_TABLES)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=DEFAULT_MODELS)
    parser.add_argument("--one-hot", action="store_true", help="in place of ranked categories")
    parser.add_argument("--max-rules", type=int, default=10)
    parser.add_argument("--max-features", type=int, default=6, help="0 for any number")
    parser.add_argument("--seconds", type=float, default=60, help="the time limit of each search")
    options = parser.parse_args()
    bornagain.find_rules(*fit("german", "tuned")[:2], max_rules=1, time_limit=1)  # loads kernels
    failed = False
    for table, model in product(options.tables, options.models):
        measured = measure(partial(run, fit(table, model, options.one_hot), options))
        figures = measured.value | {"MB": round(measured.megabytes)}
        words = ", ".join(f"{name} {value}" for name, value in figures.items())
        print(f"{table}{' (tuned on)' * (table in TUNED_ON)}, {model}: {words}", flush=True)
        failed |= figures["disagreements"] > 0 or figures["verified"] is False
    sys.exit(failed)


if __name__ == "__main__":
    main()
