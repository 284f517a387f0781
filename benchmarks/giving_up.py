"""How soon `convert` and `find_rules` give up on what cannot work, and what that costs elsewhere.

    REAL_TABLES=folder python -m benchmarks.giving_up [--only convert identical rules large]

Each part prints a line for each model. The exit status is 1 if a target is missed. Linux and macOS.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

import bornagain
from benchmarks import large, real
from benchmarks.measure import measure, warm_up

# The largest forests that get an identical tree in benchmarks.large: data, trees and depth.
WITHIN_REACH = (
    ("iris", 100, None),
    ("wine", 20, 2),
    ("wine", 15, 3),
    ("wine", 7, None),
    ("breast_cancer", 15, 2),
    ("breast_cancer", 7, 3),
    ("breast_cancer", 3, None),
)
# Table, model and most features in a rule. The last two start slowly, and must not be given up.
RULE_MODELS = (
    ("german", "default", 6),
    ("taiwan", "default", 6),
    ("taiwan", "xgboost", 6),
    ("adult", "xgboost", 4),
    ("taiwan", "tuned", 6),
)
ALMOST_NOTHING = 0.03

Lines = Iterator[tuple[str, bool]]  # what to print, and whether it meets the target


def convert(seconds: float) -> Lines:
    """Forests of depth 4 on the jobs table. Target: at most twice the approximate tree's time."""
    for one_hot in (False, True):
        fitted = real.fit("jobs", RandomForestClassifier(max_depth=4, random_state=0), one_hot)
        call = partial(bornagain.convert, fitted.model, data=fitted.train, time_limit=seconds)
        alone, auto = (measure(partial(call, method)) for method in ("approximate", "auto"))
        ratio = auto.seconds / alone.seconds
        times = f"auto {auto.seconds:.1f} s, approximate {alone.seconds:.1f} s, {ratio:.2f} times"
        yield f"{'one-hot' if one_hot else 'ranked'} categories: {times}", ratio <= 2


def identical(seconds: float) -> Lines:
    """Forests at the edge of what is possible. Target: "auto" with data gives an identical tree."""
    for name, n_trees, depth in WITHIN_REACH:
        model, rows = large.fit(name, n_trees, depth), large.data(name)[0]
        result = measure(partial(bornagain.convert, model, data=rows, time_limit=seconds)).value
        tree = f"{result.tree.guarantee}, {result.tree.n_leaves:,} leaves"
        yield f"{name}, {n_trees} x {depth or 'unlimited'}: {tree}", result.faithful


def rules(seconds: float) -> Lines:
    """Targets: a third of the limit for under 3% of the test rows, or else at most a point less."""
    limit = seconds / 5
    for table, model, features in RULE_MODELS:
        fitted = real.fit(table, model)
        call = partial(bornagain.find_rules, *fitted[:2], max_features=features, time_limit=limit)
        early = measure(call)
        # A search that was not given up is the same as one that may not be.
        full = measure(partial(call, give_up=False)) if early.value.gave_up else early
        share, full_share = (each.value.coverage(fitted.test) for each in (early, full))
        is_hopeless = full_share < ALMOST_NOTHING
        met = early.seconds <= limit / 3 if is_hopeless else share >= full_share - 0.01
        without = f"and {full_share:.1%} in {full.seconds:.1f} s without giving up"
        ending = without if early.value.gave_up else "not given up"
        yield (
            f"{table}, {model}: {share:.1%} in {early.seconds:.1f} s of {limit:g} s, {ending}",
            met,
        )


def large_table(seconds: float) -> Lines:
    """Rules for 100 deep trees and a million rows. Target: within a short limit."""
    random, limit = np.random.default_rng(0), seconds / 6
    rows = random.normal(size=(1_000_000, 30))
    labels = rows[:50_000, :3].sum(axis=1) + random.normal(size=50_000) > 0
    model = ExtraTreesClassifier(random_state=0, n_jobs=-1).fit(rows[:50_000], labels)
    run = measure(partial(bornagain.find_rules, model, rows, time_limit=limit))
    yield f"{run.seconds:.1f} s of {limit:g} s: {run.value!r}", run.seconds <= limit


PARTS = {"convert": convert, "identical": identical, "rules": rules, "large": large_table}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--seconds",
        type=float,
        default=60,
        help="the time limit of convert; rules get a fifth of it, and large a sixth",
    )
    options = parser.parse_args()
    warm_up()
    bornagain.find_rules(large.fit("iris", 5, 2), large.data("iris")[0], time_limit=1)
    all_met = True
    for name in options.only:
        print(f"\n{PARTS[name].__doc__}")
        for line, met in PARTS[name](options.seconds):
            print(f"  {line}{'' if met else '  MISSED'}", flush=True)
            all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
