"""The time of `compare_groups` on many Adult rows, beside that of the forest's `predict`.

python -m benchmarks.groups
python -m benchmarks.groups --rows 20000 --models boosted --repeats 1
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import bornagain
from benchmarks.real import MODELS, fit


def cpu_seconds(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        began = time.process_time()
        call()
        times.append(time.process_time() - began)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument(
        "--models", nargs="+", choices=MODELS, default=["tuned", "boosted", "default"]
    )
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for name in options.models:
        model, _, test, labels = fit("adult", name)
        drawn = np.random.default_rng(0).integers(len(test), size=options.rows)
        X, y, forest = test.iloc[drawn], labels.iloc[drawn], bornagain.load_forest(model)
        repr(bornagain.compare_groups(forest, test[:200], "gender"))  # loads the kernels
        ours = cpu_seconds(partial(forest.predict, X), options.repeats)
        theirs = cpu_seconds(partial(model.predict, X), options.repeats)
        print(f"{name}, {len(X):,} rows: predict {ours:.2f} s of CPU (the model's {theirs:.2f} s)")
        for by in ("gender", "age"):
            seconds = cpu_seconds(partial(printed, forest, X, by, y), options.repeats)
            print(f"  groups by {by}: {seconds:.2f} s, {seconds / ours:.2f} times predict")


def printed(*arguments: object) -> str:
    """Printing makes the table, with its intervals."""
    return repr(bornagain.compare_groups(*arguments))


if __name__ == "__main__":
    main()
