"""The small tree beside CART of as many leaves, and how far it can be trusted, on test rows.

python -m benchmarks.surrogate [--tables taiwan jobs] [--models lightgbm] [--peers]

CART is fitted to the model's answers on the training rows. With `--peers`, so are the optimal trees
of pystreed and pycontree, which get the time that ours took. They are not installed with the tests.
"""

import argparse
import time
import warnings
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import bornagain
from benchmarks.real import MODELS, TABLES, TUNED_ON, fit

SIZES = (8, 12, 32)


def peer_trees(train, answers, n_leaves, seconds):
    """pystreed limits the nodes. pycontree limits only the depth, so it gets the nearest below."""
    from pycontree import ConTree
    from pystreed import STreeDClassifier

    depth, seconds = n_leaves.bit_length() - 1, max(1, round(seconds))
    most_depth = min(depth + 1, 5)
    streed = STreeDClassifier(max_depth=most_depth, max_num_nodes=n_leaves - 1, time_limit=seconds)
    contree = ConTree(max_depth=depth, time_limit=seconds)
    for name, peer in (("pystreed", streed), ("pycontree", contree)):
        with warnings.catch_warnings(action="ignore"):
            yield name, peer.fit(train.to_numpy(float), answers.astype(int))


def measured(table, name, sizes, peers):
    model, train, test, y = fit(table, name)
    known, answers = model.predict(train), model.predict(test)
    for size in sizes:
        began = time.perf_counter()
        options = {"data": train, "test_data": test, "max_leaves": size, "time_limit": None}
        tree = bornagain.convert(model, "approximate", **options).tree
        seconds = time.perf_counter() - began
        cart = DecisionTreeClassifier(max_leaf_nodes=size, random_state=0).fit(train, known)
        differs, clear = tree.predict(test) != answers, tree.is_clear(test)
        aucs = [roc_auc_score(y, each.predict_proba(test)[:, 1]) for each in (model, tree)]
        line = {
            "table": table,
            "model": name,
            "leaves": size,
            "seconds": seconds,
            "ours": differs.sum(),
            "CART": (cart.predict(test) != answers).sum(),
            "AUC lost": aucs[0] - aucs[1],
            "clear": clear.mean(),
            "clear agreement": 1 - differs[clear].mean() if clear.any() else np.nan,
        }
        for peer, fitted in peer_trees(train, known, size, seconds) if peers else ():
            line[peer] = (fitted.predict(test.to_numpy(float)) != answers).sum()
        print(*(f"{v:.4g}" if isinstance(v, float) else v for v in line.values()), flush=True)
        yield line


def summary(lines):
    """Where CART makes no disagreement, it is counted as making one, and so is ours."""
    ratio = lines["ours"].clip(lower=1) / lines["CART"].clip(lower=1)
    largest = lines[lines["leaves"] == lines["leaves"].max()]
    return pd.Series(
        {
            "mean ratio": ratio.mean(),
            **{f"at {size}": part.mean() for size, part in ratio.groupby(lines["leaves"])},
            "worst": ratio.max(),
            "over 1.1": (ratio > 1.1).sum(),
            "trees": len(ratio),
            **largest[["AUC lost", "clear", "clear agreement"]].mean(),
        }
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leaves", nargs="+", type=int, default=SIZES)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    cases = product(options.tables, options.models)
    lines = pd.DataFrame(
        line for case in cases for line in measured(*case, options.leaves, options.peers)
    )
    group = lines["table"].isin(TUNED_ON).map({True: "tuned on", False: "not tuned on"})
    parts = [*lines.groupby("table", sort=False), *lines.groupby(group), ("all", lines)]
    print(pd.DataFrame({name: summary(part) for name, part in parts}).T.round(3).to_string())
    for peer in ("pystreed", "pycontree") if options.peers else ():
        wins = lines[lines[peer] < lines["ours"]]
        print(f"{peer} has fewer disagreements in {len(wins)} of {len(lines)}:")
        print(wins[["table", "model", "leaves", "ours", peer]].to_string(index=False))
