"""How long a default forest on Adult waits for its first tree, and for the whole size curve.

python -m benchmarks.first_tree [--repeats 3]

Each call starts from the fitted model, with the kernels compiled.
"""

import argparse
import time
from contextlib import suppress

import bornagain
from benchmarks.measure import measure, warm_up
from benchmarks.real import fit


def first_tree(model, train, test):
    """The seconds until `convert` hands a tree to `progress`."""
    began, shown = time.perf_counter(), []

    def watch(progress):
        if progress.interim is not None and not shown:
            shown.append(time.perf_counter() - began)

    with suppress(bornagain.BornAgainError):
        bornagain.convert(
            model, data=train, test_data=test, progress=watch, cancel=lambda: bool(shown)
        )
    return shown[0]


def curve(model, train, test, y):
    return bornagain.size_curve(model, train, test_data=test, y=y).table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats, fitted = parser.parse_args().repeats, fit("adult", "default")
    warm_up()
    for _ in range(repeats):
        first, whole = measure(lambda: first_tree(*fitted[:3])), measure(lambda: curve(*fitted))
        print(
            f"First tree: {first.value:.2f} s (target 2). Curve of {len(whole.value)} sizes: "
            f"{whole.seconds:.1f} s (target 15), {whole.megabytes:,.0f} MB (target 1,000)."
        )
