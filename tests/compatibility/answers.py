"""What a public object answers, through documented attributes alone, as JSON values."""

import json
import re

import numpy as np
import pandas as pd

import bornagain

ATTRIBUTES = {
    "Tree": "depth n_leaves guarantee feature_names classes leaf_proofs",
    "LeafProof": "verdict counterexample",
    "Forest": "n_trees vote feature_names classes",
    "Result": "tree summary faithful optimal lower_bound agreement stopped method objective "
    "seconds",
    "Reason": "prediction ranges",
    "Verdict": "equivalent counterexample forest_class tree_class",
    "Trained": "forest X_train y_train X_test y_test notes",
    "Progress": "phase elapsed time_limit lower_bound upper_bound",
    "BornAgainClassifier": "result_ tree_ classes_ n_features_in_ method objective prune within",
    "Rules": "stopped",
    "Rule": "prediction ranges",
    "Reasons": "complete",
    "Changes": "complete",
    "Change": "row cost proven stopped was prediction changed confirmed",
    "Findings": "",
    "Finding": "feature toward holds pair decisions rows_affected",
    "ModelVerdict": "equivalent row counterexample old_class new_class unshared agree shifts",
    "Shifts": "n_changed n_rows table",
    "Assessment": "agreement n_rows interval baseline commonest by_class unmentioned accuracy "
    "forest_accuracy left_out",
}
SEQUENCES = ("Rules", "Reasons", "Changes", "Findings")


def answers(value, rows):
    """`rows` are records, for whatever can predict."""
    return json.loads(json.dumps(_described(value, pd.DataFrame(rows))), parse_constant=str)


def _described(value, rows):
    kind = type(value).__name__
    if isinstance(value, bornagain.BornAgainError):
        return {"kind": kind, "message": str(value)}
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_csv(lineterminator="\n")
    if isinstance(value, np.ndarray | np.generic):
        return _described(value.tolist(), rows)
    if isinstance(value, list | tuple) and kind not in ATTRIBUTES:
        return [_described(each, rows) for each in value]
    if isinstance(value, dict):
        return {key: _described(each, rows) for key, each in value.items()}
    if kind not in ATTRIBUTES:
        return value
    found = {name: _described(getattr(value, name), rows) for name in ATTRIBUTES[kind].split()}
    if hasattr(value, "predict"):
        found["predict"] = _predictions(value, rows)
    if kind in SEQUENCES:
        found["items"] = _described(list(value), rows)
    if kind == "Tree":
        # The second release did not name the class that a cut-off is for.
        found["guarantee"] = re.sub(r"(cut-off [\d.]+) for class \w+", r"\1", value.guarantee)
        found["counts"] = _described(value.counts, rows)
    return {"kind": kind, **found}


def _predictions(model, rows):
    try:
        return model.predict(rows).tolist()
    except bornagain.BornAgainError:
        if len(rows) == 1:
            return ["refused"]
        return [_predictions(model, rows.iloc[[at]])[0] for at in range(len(rows))]


def study_answers(work, rows):
    """What an opened study holds."""
    study = work.study
    held = {
        "name": study.name,
        "forest": study.forest,
        "own_classes": study.own_classes,
        "rows": [each and (each.X, each.y, each.numbers) for each in (study.train, study.test)],
        "within": dict(work.options.within),
        "trees": {each.slot: each.result for each in work.trees},
        "rules": work.rules,
        "findings": list(work.findings.values()),
    }
    return answers(held, rows)
