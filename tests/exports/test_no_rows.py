"""No file holds a row of the data unless asked. Every format is searched for the rows' values."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.model.tree import LeafProof
from bornagain.questions.rules import formats as rule_formats
from bornagain.study import formats

# PNG and PDF are made from the SVG, and a .forest file holds the model alone.
ENDINGS = sorted(set(formats.ENDINGS) - {".png", ".pdf", ".forest"})


@cache
def marked():
    """Each value has six digits and ends in 7. The model is fitted on other rows."""
    generator = np.random.default_rng(0)
    X, fitted = (
        pd.DataFrame(generator.integers(10_000, 99_999, (301, 4)) * 10.0, columns=list("abcd"))
        for _ in range(2)
    )
    y = (fitted.a + fitted.b - fitted.c + generator.normal(0, 2e5, 301) > 5e5).astype(int)
    model = RandomForestClassifier(5, max_depth=4, random_state=0).fit(fitted, y)
    X += 7
    return model, X, bornagain.convert(model, "approximate", data=X, max_leaves=6).tree


def rows_shown(path, X):
    """The rows of which a file has two values. One alone can be a threshold's neighbour."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", path.read_text("utf-8"))
    numbers = set(map(float, re.findall(r"(?<![\d.])\d{6}(?:\.\d+)?(?!\d)", text)))
    return int((X.isin(numbers).sum(axis=1) >= 2).sum())


def with_real_counterexamples(tree, X):
    rows = X.to_numpy()
    proofs = dict(tree.leaf_proofs)
    for leaf, row in zip(tree.apply(rows).tolist(), rows.tolist(), strict=True):
        if proofs[leaf].verdict == "disproven":
            proofs[leaf] = LeafProof("disproven", tuple(row))
    return replace(tree, leaf_proofs=proofs)


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_format_of_a_tree_holds_a_row(tmp_path, ending):
    _, X, tree = marked()
    for each in (tree, with_real_counterexamples(tree, X)):
        each.save(path := tmp_path / f"tree{ending}", data=X)
        assert rows_shown(path, X) == 0


@pytest.mark.parametrize("ending", rule_formats.FORMATS)
def test_no_format_of_rules_holds_a_row(tmp_path, ending):
    model, X, _ = marked()
    rules = bornagain.find_rules(model, X, 3, time_limit=1)
    rules.save(path := tmp_path / f"rules{ending}", data=X)
    assert len(rules) and rows_shown(path, X) == 0


def test_a_full_report_shows_rows_only_when_asked(tmp_path):
    model, X, tree = marked()
    findings = bornagain.audit(model, ignores=["a"], rises_with=["c"], data=X)
    assert not any(finding.holds for finding in findings)
    options = {"forest": model, "data": X, "labels": model.predict(X), "audit": findings}
    tree.save(private := tmp_path / "private.html", **options)
    tree.save(full := tmp_path / "full.html", rows=True, **options)
    assert rows_shown(private, X) == 0 and 'r="2.6"' not in private.read_text("utf-8")
    assert rows_shown(full, X) > 0 and full.read_text("utf-8").count('r="2.6"') > 300


def test_a_counterexample_that_may_be_real_is_read_but_not_passed_on(tmp_path):
    _, X, tree = marked()
    with_real_counterexamples(tree, X).save(path := tmp_path / "old.json", rows=True)
    document = json.loads(path.read_text("utf-8")) | {"version": 2}
    for proof in document["leaf_proofs"]:
        del proof["made_up"]
    path.write_text(json.dumps(document))
    old = bornagain.load_tree(path)
    held = sum(proof.counterexample is not None for proof in old.leaf_proofs.values())
    assert held == rows_shown(path, X) > 0
    old.save(path)
    again = bornagain.load_tree(path).leaf_proofs
    assert again == {leaf: LeafProof(proof.verdict) for leaf, proof in old.leaf_proofs.items()}


def test_the_counterexamples_that_are_kept_refute_their_leaves(tmp_path):
    model, X, tree = marked()
    tree.save(tmp_path / "tree.json")
    proofs = bornagain.load_tree(tmp_path / "tree.json").leaf_proofs.values()
    rows = pd.DataFrame([p.counterexample for p in proofs if p.counterexample], columns=X.columns)
    assert len(rows) and (model.predict(rows) != tree.predict(rows)).all()


def test_a_table_given_as_rows_is_no_consent(tmp_path):
    _, X, tree = marked()
    with pytest.raises(bornagain.BornAgainError, match="True or False"):
        tree.save(tmp_path / "tree.json", rows=X)
