"""Do time limits, a memory limit, Cancel and Ctrl-C hold for default forests on real tables?

    REAL_TABLES=folder python -m benchmarks.limits [--busy 4]

The folder holds adult.csv.gz and german.csv.gz, with the target last. The exit status is 1 if a
limit is passed by over a tenth, or a tree has one leaf. Linux and macOS.
"""

import argparse
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from benchmarks.measure import measure, warm_up

SLACK = 1.1


def fitted(path: Path) -> tuple[Any, pd.DataFrame]:
    table = pd.read_csv(path)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    encoder = OneHotEncoder(sparse_output=False), list(X.select_dtypes(exclude="number"))
    columns = make_column_transformer(encoder, remainder="passthrough")
    return make_pipeline(columns, RandomForestClassifier(random_state=0)).fit(X, y), X


def limited(model: Any, X: pd.DataFrame, seconds: float, memory: float) -> dict[str, Any]:
    before, first_tree = psutil.Process().memory_info().rss, []
    started = time.perf_counter()

    def watch(progress: Any) -> None:
        if progress.interim is not None and not first_tree:
            first_tree.append(time.perf_counter() - started)

    try:
        result = bornagain.convert(
            model, data=X, time_limit=seconds, memory_limit=memory, progress=watch
        )
    except bornagain.BornAgainError as error:
        return {"before": before, "leaves": 0, "ended by": type(error).__name__}
    return {
        "before": before,
        "first tree, s": first_tree[0] if first_tree else None,
        "leaves": result.tree.n_leaves,
        "agreement": result.agreement,
        "ended by": ", ".join(f"{each.stage}: {each.obstacle}" for each in result.attempts),
    }


def delay(call: Callable[..., Any], after: float, ctrl_c: bool) -> float | None:
    """How long the call goes on once it is told to stop. None if it had ended by then."""
    cancel, told = threading.Event(), []

    def stop() -> None:
        told.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT) if ctrl_c else cancel.set()

    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(after, stop)
    with suppress(KeyboardInterrupt, bornagain.BornAgainError):
        timer.start()
        call(cancel=cancel)
        timer.cancel()
    return time.perf_counter() - told[0] if told else None


def spin() -> None:
    while True:
        pass


@contextmanager
def busy(count: int) -> Iterator[None]:
    processes = [multiprocessing.Process(target=spin, daemon=True) for _ in range(count)]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.terminate()


def limit_lines(model: Any, X: pd.DataFrame, limits: list[float]) -> Iterator[dict[str, Any]]:
    for seconds, memory in [*((seconds, 2e8) for seconds in limits), (limits[-1], 2e9)]:
        run = measure(partial(limited, model, X, seconds, memory))
        added = run.megabytes - run.value.pop("before") / 1e6
        within = run.seconds <= SLACK * seconds and added <= SLACK * memory / 1e6
        line = {"limit, s": seconds, "took, s": run.seconds, "limit, MB": memory / 1e6}
        yield line | {"added, MB": added, "kept": within and run.value["leaves"] > 1} | run.value


def delay_lines(call: Callable[..., Any], moments: list[float]) -> Iterator[str]:
    for how, ctrl_c in (("Ctrl-C", True), ("Cancel", False)):
        runs = (measure(partial(delay, call, after, ctrl_c)) for after in moments)
        if delays := [run.value for run in runs if run.value is not None]:
            yield f"{how}: at most {max(delays):.2f} s, in {len(delays)} tries"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--busy", type=int, default=0, help="processes to keep busy meanwhile")
    parser.add_argument("--tables", nargs="+", default=["german", "adult"])
    parser.add_argument("--limits", nargs="+", type=float, default=[2, 10])
    parser.add_argument("--stop-after", nargs="*", type=float, default=[0.3, 1, 2.5])
    options = parser.parse_args()
    if "REAL_TABLES" not in os.environ:
        parser.error("set REAL_TABLES to the folder of the tables")
    warm_up()
    all_kept = True
    for name in options.tables:
        model, X = fitted(Path(os.environ["REAL_TABLES"]) / f"{name}.csv.gz")
        with busy(options.busy):
            table = pd.DataFrame(limit_lines(model, X, options.limits))
            print(f"\n{name}\n{table.round(3).to_string(index=False)}", flush=True)
            all_kept &= bool(table["kept"].all())
            for function in (bornagain.convert, bornagain.size_curve):
                for line in delay_lines(partial(function, model, data=X), options.stop_after):
                    print(f"{function.__name__}, {line}", flush=True)
    return 0 if all_kept else 1


if __name__ == "__main__":
    sys.exit(main())
