"""One core against two, for rules, the size curve and audits. Target: 1.6 times, and equal results.

    REAL_TABLES=folder python -m benchmarks.cores [--only curve survey ...] [--repeats 1]

Each call is timed whole, in a new process that may use only so many cores. No time limit
intervenes. The exit status is 1 if two results differ. Linux only.
"""

import argparse
import os
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

import bornagain
from benchmarks import real
from benchmarks.measure import measure, warm_up
from bornagain.model.tree import Tree

TARGET = 1.6
RISING = ["capital-gain", "education-num", "hours-per-week", "age"]

Call = Callable[[], Any]  # it returns what must be the same on one core and on two

fit = cache(real.fit)


def rules() -> Call:
    """find_rules, boosted model on Adult"""
    fitted = fit("adult", "boosted")
    call = partial(bornagain.find_rules, fitted.model, fitted.train, time_limit=None)
    return lambda: [(rule.prediction, rule.region.spans) for rule in call()]


def curve() -> Call:
    """size_curve, default forest on Adult"""
    call = partial(bornagain.size_curve, *fit("adult", "default"), time_limit=None)
    return lambda: [contents(result.tree) for result in call().results]


def survey() -> Call:
    """Survey of 9,769 rows, default forest on Adult"""
    fitted = fit("adult", "default")
    call = partial(bornagain.audit, fitted.model, data=fitted.test, survey=True, time_limit=None)
    return lambda: call().survey.affected


def refuted() -> Call:
    """Four false claims, default forest on Adult"""
    fitted = fit("adult", "default")
    return partial(verdicts, fitted.model, rises_with=RISING, data=fitted.test)


def proven() -> Call:
    """Four true claims, monotone forest on Adult"""
    signs = [int(name in RISING) for name in real.read_table("adult")[0]]
    model = RandomForestClassifier(monotonic_cst=signs, random_state=0)
    return partial(verdicts, real.fit("adult", model).model, rises_with=RISING)


def contents(tree: Tree) -> list[Any]:
    arrays = tree.nodes.feature, tree.nodes.threshold, tree.labels, tree.outputs, tree.clear
    return [*(array.tobytes() for array in arrays), repr(tree.leaf_proofs)]


def verdicts(model: Any, **options: Any) -> list[Any]:
    findings = bornagain.audit(model, time_limit=None, **options)
    return [(f.holds, f.affected, f.witness and f.witness.rows.tobytes()) for f in findings]


def on_cores(call: Call, cores: list[int]) -> tuple[float, Any]:
    """The seconds and the result of a call, in a forked process that is bound to some cores."""

    def bind() -> None:
        os.sched_setaffinity(0, cores)
        threadpool_limits(len(cores))  # the libraries counted the cores before the fork
        os.environ.pop("BORNAGAIN_THREADS", None)

    value, seconds, _ = measure(call, bind)
    return seconds, value


def load_kernels() -> None:
    """So that no figure includes compiling them or reading them from the cache."""
    warm_up()
    model = XGBClassifier(n_estimators=3, max_depth=3, monotone_constraints={"age": 1}, n_jobs=1)
    fitted = real.fit("adult", model)
    bornagain.audit(fitted.model, rises_with=RISING, data=fitted.test[:100], survey=True)
    bornagain.find_rules(fitted.model, fitted.train[:200], time_limit=1)


CASES = {case.__name__: case for case in (rules, curve, survey, refuted, proven)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=1, help="the shortest time is printed")
    options = parser.parse_args()
    if sys.platform != "linux" or len(cores := sorted(os.sched_getaffinity(0))) < 2:
        print("Skipped: this needs Linux and two cores.")
        return 0
    load_kernels()
    all_equal = True
    for case in map(CASES.__getitem__, options.only):
        call = case()
        runs = [on_cores(call, cores[:count]) for _ in range(options.repeats) for count in (1, 2)]
        seconds, results = zip(*runs, strict=True)
        one, two = min(seconds[::2]), min(seconds[1::2])
        equal = all(result == results[0] for result in results)
        notes = ("equal results" if equal else "RESULTS DIFFER") + "  MISSED" * (one < TARGET * two)
        times = f"{one:5.1f} s on one core, {two:5.1f} s on two, {one / two:.2f} times"
        print(f"{case.__doc__:<48}{times}, {notes}", flush=True)
        all_equal &= equal
    return 0 if all_equal else 1


if __name__ == "__main__":
    sys.exit(main())
