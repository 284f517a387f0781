"""The approximate tree beside a CART surrogate of as many leaves: disagreements on held-out rows.

python -m benchmarks.surrogate [--leaves 12] [--tables adult german]
"""

import argparse
from itertools import product

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import bornagain
from benchmarks.real import MODELS, TABLES, fit


def disagreements(table: str, name: str, one_hot: bool, n_leaves: int) -> tuple[int, int]:
    """Ours and CART's. CART gets the columns that the model's own trees see."""
    model, train, test = fit(table, name, one_hot)
    options = {"data": train, "test_data": test, "max_leaves": n_leaves, "time_limit": None}
    tree = bornagain.convert(model, "approximate", **options).tree
    seen, unseen = (model[0].transform(rows) if one_hot else rows for rows in (train, test))
    cart = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0)
    cart.fit(seen, model.predict(train))
    answers = model.predict(test)
    return int((tree.predict(test) != answers).sum()), int((cart.predict(unseen) != answers).sum())


def fewer(counts: list[tuple[int, int]]) -> str:
    ours, cart = np.transpose(counts)
    mean, summed = np.mean(1 - ours / cart), 1 - ours.sum() / cart.sum()
    return f"{mean:.1%} fewer on average; {summed:.1%} fewer of all disagreements together"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leaves", type=int, default=12)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    options, counts = parser.parse_args(), {}
    for table in options.tables:
        for one_hot, name in product((False, True), MODELS):
            ours, cart = disagreements(table, name, one_hot, options.leaves)
            counts.setdefault(table, []).append((ours, cart))
            title = f"{table}, {name}{', one-hot' * one_hot}"
            print(f"{title:<28}{ours:6,} against CART's {cart:,}", flush=True)
        print(f"{table}: {fewer(counts[table])}")
    print(f"All: {fewer([pair for pairs in counts.values() for pair in pairs])}")
