import ast
from dataclasses import replace

import numpy as np
import pytest

import bornagain
from bornagain.exports.paper import paper_forest
from bornagain.model.tree_file import to_json
from bornagain.study.snippet import FromModel, FromSample, FromTable, snippet
from bornagain.training.forests import TrainSettings, train
from bornagain.training.samples import SAMPLES
from tests.exports import trees


def run(code):
    used = [
        part.attr
        for part in ast.walk(ast.parse(code))
        if isinstance(part, ast.Attribute) and getattr(part.value, "id", "") == "bornagain"
    ]
    assert set(used) <= set(bornagain.__all__)
    names = {}
    exec(code, names)
    return to_json(names["tree"])


@pytest.mark.parametrize("pruned", [False, True])
def test_a_sample_gives_the_same_tree(pruned):
    sample = SAMPLES[0]
    settings = replace(sample.preset, n_trees=4, vote="hard", bins=5, seed=3)
    trained = train(sample.load(), settings)
    within = {"island": ["Dream", "Biscoe"], "bill length (mm)": (np.float64(35), np.inf)}
    options = {"method": "exact", "objective": "leaves", "within": within, "time_limit": None}
    tree = bornagain.convert(trained.forest, data=trained.X_train, **options).tree
    tree = bornagain.prune(tree, trained.X_train) if pruned else tree
    assert run(snippet(FromSample(sample.key, settings), options, pruned, tree)) == to_json(tree)


def test_a_table_with_awkward_names_gives_the_same_tree(tmp_path):
    _, X, y, _ = trees.iris()
    names = (trees.HOSTILE[0], trees.HOSTILE[3], trees.HOSTILE[5], trees.HOSTILE[6])
    frame, path = X.set_axis(names, axis=1).assign(kind=y), tmp_path / "it's.csv"
    frame.to_csv(path, index=False)
    settings, options = TrainSettings("kind", names, n_trees=3), {"time_limit": None}
    trained = train(frame, settings)
    tree = bornagain.convert(trained.forest, data=trained.X_train, **options).tree
    assert run(snippet(FromTable(str(path), settings, {"sheet": None}), options)) == to_json(tree)


@pytest.mark.parametrize("with_data", [False, True])
def test_a_model_file_gives_the_same_tree(tmp_path, with_data):
    model, X, y, _ = trees.iris()
    file, table = tmp_path / "forest.txt", tmp_path / "rows.csv"
    file.write_text(paper_forest(bornagain.load_forest(model, vote="hard")))
    X.assign(kind=y).to_csv(table, index=False)
    data = (str(table), tuple(X.columns)) if with_data else ()
    forest = bornagain.load_forest(file, n_trees=3)
    tree = bornagain.convert(forest, data=X if with_data else None, time_limit=None).tree
    origin = FromModel(str(file), {"n_trees": 3}, *data)
    assert run(snippet(origin, {"time_limit": None})) == to_json(tree)
