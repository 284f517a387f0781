"""Ask each page's question of the opening sample, so that its kernels are compiled beforehand.

numba compiles on one core, so two processes share the questions. They start from opposite ends of
the list, and each skips what the other has begun. Neighbours in the list use the same inner
functions, which a process compiles only once, and at the two ends are the questions that
cannot do without their kernels even on a small forest.
"""

import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable, MutableSequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import psutil

import bornagain
from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.proof.pair_prover import Disagreement, PairProver
from bornagain.proof.prover import Prover
from bornagain.runtime.budget import Budget, Progress
from bornagain.study.sources import SampleSource
from bornagain.ui.session.jobs.child import end_with_server
from bornagain.ui.session.jobs.processes import worker_context


def _small_tree(forest: Forest, rows: pd.DataFrame) -> None:
    """With so little memory, few rows are made up."""
    bornagain.convert(forest, "approximate", data=rows, max_leaves=2, memory_limit=2e6)


def _first_rule(forest: Forest, rows: pd.DataFrame) -> None:
    """A time limit could end before any kernel is reached, since this process may have to wait."""
    found = threading.Event()

    def watch(progress: Progress) -> None:
        if progress.interim:
            found.set()

    bornagain.find_rules(
        forest, rows, 1, max_features=None, time_limit=None, progress=watch, cancel=found
    )


def _many_thresholds(_forest: Forest, _rows: pd.DataFrame) -> None:
    """The exact search has a kernel for a feature with very many thresholds."""
    source = SampleSource()
    settings = replace(source.settings, features=("bill length (mm)",), max_depth=None)
    bornagain.convert(replace(source, settings=settings).build().forest, "heuristic")


def _pair(forest: Forest) -> tuple[PairProver, Disagreement]:
    whole = Region.whole(forest.domain)
    disagreement = Disagreement(whole, (0, 1), np.ones(forest.n_trees, bool))
    return PairProver(forest, forest, whole), disagreement


def _compare_with_itself(forest: Forest, _rows: pd.DataFrame) -> None:
    """The sample's own audits are all settled by its rows, without this proof."""
    prover, disagreement = _pair(forest)
    prover.find([disagreement], Budget())


def _local_search(forest: Forest, _rows: pd.DataFrame) -> None:
    """Audits of larger forests use this when a proof takes long."""
    prover, disagreement = _pair(forest)
    list(prover._descents(disagreement, 1, np.random.default_rng(0), Budget()))


QUESTIONS: tuple[Callable[[Forest, pd.DataFrame], Any], ...] = (
    _small_tree,
    lambda forest, _rows: bornagain.convert(forest, "sampling"),
    lambda forest, rows: bornagain.convert(forest, "exact", data=rows),
    lambda forest, _rows: bornagain.convert(forest, "exact", "depth-leaves"),
    _many_thresholds,
    _local_search,
    _compare_with_itself,
    lambda forest, rows: bornagain.audit(forest, ignores=list(rows), data=rows),
    lambda forest, rows: bornagain.find_changes(forest, rows[:1], data=rows),
    lambda forest, rows: bornagain.find_reasons(forest, rows[:1], data=rows),
    lambda forest, rows: bornagain.shap_values(forest, rows[:1], rows),
    _first_rule,
    lambda forest, _rows: Prover(forest).check_region(Region.whole(forest.domain), 0, Budget()),
)


def start_warming_up() -> None:
    """This returns once the processes have started, which waits for their libraries' imports."""
    context, places = worker_context(), range(len(QUESTIONS))
    for order in (places, places[::-1]):
        context.Process(target=_warm_up, args=(order, _begun()), daemon=True).start()


@cache
def _begun() -> Any:
    """A flag for each question. The server keeps them, or their memory would be given out again."""
    return worker_context().RawArray(ctypes.c_bool, len(QUESTIONS))


def _warm_up(order: range, begun: MutableSequence[bool]) -> None:
    """Runs in a process of its own, which takes only the time that nobody else wants."""
    end_with_server()
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        os.nice(19)
    os.environ["BORNAGAIN_THREADS"] = "1"
    gc.disable()  # the process ends soon
    ask_questions(order, begun)


def ask_questions(order: range, begun: MutableSequence[bool]) -> None:
    study = SampleSource().build()
    rows = study.frame(study.train)
    assert rows is not None
    for place in order:
        if not begun[place]:
            begun[place] = True
            QUESTIONS[place](study.forest, rows)
