"""The cheapest changes for declined Adult rows, alone, beside other programs, or on Dask.

python -m benchmarks.changes
python -m benchmarks.changes --peers PYTHON  # of an environment with treecf and oceanpy
python -m benchmarks.changes --dask          # needs dask[distributed]
"""

import argparse
import json
import pickle
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

import bornagain
from benchmarks.real import MODELS, fit
from bornagain.questions.scales import measure
from bornagain.runtime.budget import Progress

PEERS = ("treecf classic", "treecf refine", "OCEAN")
SAME_COST = 1e-5  # as a share: a real value lies just past a threshold, and each rounds it its way


def timed(
    model: Any, rows: pd.DataFrame, clock: str, **terms: Any
) -> tuple[Any, np.ndarray, float]:
    """The changes, each row's seconds, and those of the whole call. Every change is confirmed."""
    bornagain.find_changes(model, rows[:1], **terms)
    marks: dict[int | None, float] = {}

    def note(progress: Progress) -> None:
        marks.setdefault(progress.done, getattr(time, clock)())

    began = getattr(time, clock)()
    changes = bornagain.find_changes(model, rows, progress=note, **terms)
    whole = getattr(time, clock)() - began
    assert model.predict(pd.DataFrame([change.row for change in changes if change.row])).all()
    return changes, np.array([end - start for start, end in pairwise(marks.values())]), whole


def alone(name: str, model: Any, train: pd.DataFrame, rows: pd.DataFrame, options: Any) -> None:
    settings = {"all features free": [], "capital locked": ["capital-gain", "capital-loss"]}
    for setting, locked in settings.items():
        changes, seconds, whole = timed(
            model, rows, options.clock, locked=locked, data=train, time_limit=2
        )
        proven = sum(change.proven for change in changes)
        median, most = np.median(seconds), np.quantile(seconds, 0.95)
        print(
            f"{name}, {setting}: {proven} of {len(rows)} proven within 2 s; median {median:.3f} s, "
            f"95% within {most:.3f} s, slowest {seconds.max():.3f} s; whole call {whole:.1f} s"
        )


def beside(name: str, model: Any, train: pd.DataFrame, rows: pd.DataFrame, options: Any) -> None:
    """Features take any real value, at the default costs: the terms that all three can state."""
    rates = 1 / np.array(
        [s.spread for s in measure(*bornagain.load_forest(model).with_data(train))]
    )
    rows = rows[: options.peer_rows].astype(float)
    changes, seconds, _ = timed(model, rows, options.clock, costs=dict(enumerate(rates)))
    ours = np.array([change.cost for change in changes])
    proven = sum(change.proven for change in changes)
    print(f"{name}, {len(rows)} rows: bornagain proves {proven}, {times_text(seconds)}")
    with tempfile.TemporaryDirectory() as folder:
        task, script = Path(folder, "task.pickle"), Path(__file__).with_name("change_peers.py")
        columns = rows.to_numpy().tolist(), train.min().tolist(), train.max().tolist()
        task.write_bytes(pickle.dumps((model, rates.tolist(), *columns)))
        for peer in options.only:
            command = [
                options.peers,
                "-I",
                script,
                peer,
                task,
                str(options.peer_limit),
                options.clock,
            ]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                print(f"  {peer} gave no result: {done.stderr.strip().splitlines()[-1]}")
                continue
            found, proofs, theirs = zip(*json.loads(done.stdout.splitlines()[-1]), strict=True)
            new = pd.DataFrame([row or [np.nan] * rows.shape[1] for row in found], *rows.axes)
            costs = (new - rows).abs().to_numpy() @ rates
            valid = model.predict(new.fillna(rows))
            print(
                f"  {peer}: finds {np.isfinite(costs).sum()}, of which the model confirms "
                f"{valid.sum()}, and proves {sum(proofs)}; {times_text(np.array(theirs))}, "
                f"{sum(theirs) / seconds.sum():.0f} times ours in all; ours is dearer on "
                f"{(valid & (ours > costs * (1 + SAME_COST))).sum()} and cheaper on "
                f"{(valid & (ours < costs * (1 - SAME_COST))).sum()} of the confirmed",
                flush=True,
            )


def times_text(seconds: np.ndarray) -> str:
    return f"median {np.median(seconds):.3f} s, mean {seconds.mean():.3f} s"


def on_dask(name: str, model: Any, train: pd.DataFrame, rows: pd.DataFrame, _options: Any) -> None:
    from distributed import Client, LocalCluster

    here = bornagain.find_changes(model, rows, data=train)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client, joblib.parallel_config("dask"):
        there = bornagain.find_changes(model, rows, data=train, n_jobs=-1)
        batches = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert list(there) == list(here)
    print(f"{name} on Dask: the same {there!r}; tasks per worker {sorted(batches.values())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["tuned", "boosted"])
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--peer-rows", type=int, default=20)
    parser.add_argument("--peer-limit", type=int, default=10, help="seconds for each row")
    parser.add_argument("--only", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--clock", choices=("perf_counter", "process_time"), default="perf_counter")
    parser.add_argument("--dask", action="store_true")
    options = parser.parse_args()
    for name in options.models:
        model, train, test, _ = fit("adult", name)
        rows = test[~model.predict(test).astype(bool)][: options.rows]
        measured = beside if options.peers else on_dask if options.dask else alone
        measured(name, model, train, rows, options)


if __name__ == "__main__":
    main()
