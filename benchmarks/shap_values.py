"""SHAP values on Adult, against the shap package and woodelf-explainer where they are installed.

Each call starts from the fitted model, and runs in a process of its own with every core.
woodelf-explainer is no dependency of the project: install it with pip to include it.
"""

import argparse
import contextlib
import importlib
import io
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

import bornagain
from benchmarks.measure import Measured, measure
from benchmarks.real import fit

Explainer = Callable[[Any, pd.DataFrame, pd.DataFrame], np.ndarray]

TARGET = 3  # times as fast as the faster peer, on the tuned and the boosted forest


def with_bornagain(model: Any, rows: pd.DataFrame, background: pd.DataFrame) -> np.ndarray:
    return bornagain.shap_values(model, rows, background).table.to_numpy()


def with_shap(model: Any, rows: pd.DataFrame, background: pd.DataFrame) -> np.ndarray:
    explainer = importlib.import_module("shap").TreeExplainer(model, background)
    values = explainer.shap_values(rows, check_additivity=False)
    return values[..., -1] if values.ndim == 3 else values


def with_woodelf(model: Any, rows: pd.DataFrame, background: pd.DataFrame) -> np.ndarray:
    explainer = importlib.import_module("woodelf").WoodelfExplainer(model, background)
    return np.asarray(explainer.shap_values(rows))


def timed(explain: Explainer, *arguments: Any) -> tuple[np.ndarray, float]:
    """The values and the CPU time, without the peers' progress bars."""
    with contextlib.redirect_stderr(io.StringIO()), contextlib.redirect_stdout(io.StringIO()):
        started = time.process_time()
        return explain(*arguments), time.process_time() - started


def best_of(repeats: int, explain: Explainer, small: Any, *arguments: Any) -> Measured:
    """A call on the `small` model does the imports and loads the kernels beforehand."""
    rehearsal = partial(timed, explain, small, arguments[1][:64], arguments[2])
    runs = [measure(partial(timed, explain, *arguments), rehearsal) for _ in range(repeats)]
    return min(runs, key=lambda run: run.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=["tuned", "boosted", "default"])
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--all-peers", action="store_true", help="also on the default forest, which takes minutes"
    )
    options = parser.parse_args()
    peers = {"shap": with_shap, "woodelf": with_woodelf}
    if absent := [name for name in peers if find_spec(name) is None]:
        print(f"Not installed, and left out: {', '.join(absent)}.")
    small = fit("adult", "boosted").model
    print("| Forest | Rows | Method | Seconds | CPU seconds | MB | Largest difference |")
    print("| --- | ---: | --- | ---: | ---: | ---: | ---: |")
    verdicts = []
    for kind in options.models:
        model, train, test, _ = fit("adult", kind)
        background, seconds, ours = train[:100], {}, None
        calls = [("bornagain", with_bornagain, options.rows)]
        if kind != "default" or options.all_peers:
            calls += [(name, peers[name], options.rows) for name in peers if name not in absent]
        for name, explain, n_rows in [*calls, ("bornagain", with_bornagain, 8 * options.rows)]:
            repeats = 1 if kind == "default" else options.repeats
            run = best_of(repeats, explain, small, model, test[:n_rows], background)
            (values, cpu), seconds[name, n_rows] = run.value, run.seconds
            ours = values if ours is None else ours
            # A peer may explain the first class of a forest, whose values have the other sign.
            gap = min(np.abs(sign * values[: len(ours)] - ours).max() for sign in (1, -1))
            print(
                f"| {kind} | {len(values):,} | {name} | {run.seconds:.2f} | {cpu:.2f} "
                f"| {run.megabytes:.0f} | {gap:.1g} |",
                flush=True,
            )
        own = seconds["bornagain", options.rows]
        growth = seconds["bornagain", 8 * options.rows] / own
        verdicts.append(f"{kind}: 8 times the rows take {growth:.1f} times as long.")
        if theirs := [each for (name, _), each in seconds.items() if name in peers]:
            speed = min(theirs) / own
            met = "meets" if speed >= TARGET else "misses"
            verdicts.append(
                f"{kind}: {speed:.1f} times as fast as the faster peer, which {met} it."
            )
    print(f"\nThe target is {TARGET} times as fast.", *verdicts, sep="\n")


if __name__ == "__main__":
    main()
