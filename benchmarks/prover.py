"""The prover beside Veritas, on the same regions.

    pip install dtai-veritas
    REAL_TABLES=folder python -m benchmarks.prover [--seconds 1] [--rows 3]

The regions are those that the search for rules puts to the prover. For each of some test rows, one
is cut down round the row until the adversary finds no other class in it, and a second is left a
little wider. So they lie at the edge of what is true, on both sides. The exit status is 1 if the
provers contradict each other.
"""

import argparse
import importlib.util
import math
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

import bornagain
from benchmarks.real import MODELS, Fitted, fit
from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Prover
from bornagain.questions.rules.regions import PreparedForest, RegionBuilder, RuleTarget
from bornagain.runtime.budget import Budget

Claim = tuple[dict[int, tuple[float, float]], int]  # a region as `within` takes it, and a class
Answer = tuple[bool | None, float]  # whether it holds, and the seconds taken

FORESTS = (
    *(("adult", model) for model in MODELS),
    ("german", "tuned"),
    ("german", "default"),
    ("breast cancer", "default"),
)


def fitted(table: str, model: str) -> Fitted:
    if table != "breast cancer":
        return fit(table, model)
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    return Fitted(MODELS[model]().fit(X[50:], y[50:]), X[50:], X[:50], y[:50])


def claims_round(forest: Forest, train: np.ndarray, test: np.ndarray) -> Iterator[Claim]:
    whole = Region.whole(forest.domain)
    levels, labels = Levels(forest, whole), forest.decide(train)
    prepared = PreparedForest(Prover(forest), levels, whole, len(forest.domain))
    builder = RegionBuilder(prepared, np.random.default_rng(0), Budget())
    for row, label in zip(levels.of_rows(test), forest.decide(test).tolist(), strict=True):
        core = np.isin(np.arange(len(prepared.whole)), row)
        rows = levels.of_rows(train[labels == label])
        for caution in (0.0, -0.02 * forest.magnitude):
            target = RuleTarget(label, rows, core=core, caution=caution)
            if (mask := builder.peeled(prepared.whole, target)) is not None:
                region = levels.region(mask)
                yield (
                    {i: (region.spans[i].low, region.spans[i].high) for i in region.narrowed},
                    label,
                )


def timed(decide: Callable[[Claim], bool | None], claim: Claim) -> Answer:
    started = time.perf_counter()
    return decide(claim), time.perf_counter() - started


def ours(forest: Forest, claims: list[Claim], seconds: float) -> list[Answer]:
    prover = Prover(forest)

    def decide(claim: Claim) -> bool | None:
        region = Region.parse(forest.domain, claim[0])
        return prover.check_region(region, claim[1], Budget(seconds)).holds

    prover.check_region(Region.whole(forest.domain), 0, Budget(), 1)  # loads the kernel
    return [timed(decide, claim) for claim in claims]


def by_veritas(forest: Forest, claims: list[Claim], seconds: float) -> list[Answer]:
    """It seeks the greatest lead of the other class, and drops every state that cannot reach 0."""
    import veritas

    ensembles = [_for_veritas(veritas, forest, label) for label in (0, 1)]
    reasons = veritas.StopReason

    def decide(claim: Claim) -> bool | None:
        config = veritas.Config(veritas.HeuristicType.MAX_OUTPUT)
        config.ignore_state_when_worse_than = -1e-9
        config.stop_when_num_solutions_exceeds = 1
        box = [
            (index, veritas.Interval(low, math.nextafter(high, math.inf)))
            for index, (low, high) in sorted(claim[0].items())
        ]
        search = config.get_search(ensembles[claim[1]], box)
        reason = search.step_for(seconds, 10)
        if search.num_solutions():
            is_tie = abs(search.get_solution(0).output) < 1e-9  # which it cannot settle
            return None if is_tie else False
        return True if reason == reasons.NO_MORE_OPEN else None

    return [timed(decide, claim) for claim in claims]


def _for_veritas(veritas: Any, forest: Forest, label: int) -> Any:
    ensemble, base = veritas.AddTree(1, veritas.AddTreeType.REGR), forest.scoring.base
    ensemble.set_base_score(0, base[1 - label] - base[label])
    for member in forest.members:
        tree, nodes = ensemble.add_tree(), member.nodes
        place, leads = {0: tree.root()}, member.scores[:, 1 - label] - member.scores[:, label]
        for node, feature in enumerate(nodes.feature.tolist()):
            if feature < 0:
                tree.set_leaf_value(place[node], 0, leads[node])
                continue
            tree.split(place[node], feature, np.nextafter(nodes.threshold[node], np.inf))
            place[node + 1], place[nodes.right[node]] = (
                tree.left(place[node]),
                tree.right(place[node]),
            )
    return ensemble


def summary(own: list[Answer], other: list[Answer]) -> dict[str, Any]:
    """Where Veritas runs out of time, its time over ours is a lower bound."""
    both = [(a, b) for a, b in zip(own, other, strict=True) if None not in (a[0], b[0])]
    n_decided = sum(holds is not None for holds, _ in other)
    return {
        "regions": len(own),
        "ours decides": sum(holds is not None for holds, _ in own),
        "our seconds": sum(seconds for _, seconds in own),
        "Veritas decides": n_decided,
        "its time over ours": sum(b[1] for b in other) / sum(a[1] for a in own),
        "where both decide": sum(b[1] for _, b in both) / sum(a[1] for a, _ in both) if both else 0,
        "it is faster on": sum(b[1] < a[1] for a, b in both),
        "only it decides": n_decided - len(both),
        "contradictions": sum(a[0] != b[0] for a, b in both),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="for each region")
    parser.add_argument("--rows", type=int, default=3, help="for each forest")
    options, lines = parser.parse_args(), {}
    if importlib.util.find_spec("veritas") is None:
        print("Skipped: install dtai-veritas.")
        return
    for table, kind in FORESTS:
        model, train, test, _ = fitted(table, kind)
        forest = bornagain.load_forest(model)
        rows = forest.encode(test[: options.rows])
        claims = list(claims_round(forest, forest.encode(train), rows))
        answers = (prover(forest, claims, options.seconds) for prover in (ours, by_veritas))
        lines[table, kind] = summary(*answers)
    results = pd.DataFrame(lines).T
    print(results.to_string(float_format="{:.3g}".format))
    sys.exit(bool(results["contradictions"].any()))


if __name__ == "__main__":
    main()
