"""Whether a new version is better than the old one, on rows whose true class is known."""

from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.features import Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.outputs import classes_and_outputs, is_regressor
from bornagain.model.rows import class_indices
from bornagain.questions.arguments import label_indices
from bornagain.questions.assessment.metrics import Answers, paired
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.shared_rows import Reading


def all_classes(old: Forest, new: Forest) -> tuple[Label, ...]:
    """The old model's classes, then any that only the new one has, however each spells them."""
    known = class_indices(list(new.classes), old.classes) >= 0
    return (
        *old.classes,
        *(label for label, has in zip(new.classes, known, strict=True) if not has),
    )


def why_unscored(old: Forest, new: Forest) -> str:
    """Why the two models' accuracy cannot be compared, or "" if it can."""
    bands = [forest.cutoff.bands if forest.cutoff else () for forest in (old, new)]
    if any(
        edges and not is_regressor(forest) for forest, edges in zip((old, new), bands, strict=True)
    ):
        return "Bands of a probability have no true class, so there is no accuracy."
    if any(bands) and bands[0] != bands[1]:
        return "The two models do not have the same bands, so their accuracy cannot be compared."
    if len(all_classes(old, new)) == len(old.classes) + len(new.classes):
        return (
            f"The old model's classes are {list_some(old.classes)} and the new one's are "
            f"{list_some(new.classes)}, so their accuracy cannot be compared."
        )
    return ""


def with_scores(
    verdict: ModelVerdict, old: Reading, new: Reading, y: Any, takes: np.ndarray
) -> ModelVerdict:
    """`y` has a label for each row that was given, and `takes` says which rows both models take."""
    forests = old.version.forest, new.version.forest
    if why := why_unscored(*forests):
        return replace(verdict, unscored=why)
    classes = all_classes(*forests)
    truth = label_indices(y, classes, forests[0].cutoff, len(takes), ("y", "data"))[takes]
    before, after = _answers(old, classes), _answers(new, classes)
    pair = paired(after, before, truth, (forests[1].cutoff, forests[0].cutoff))
    if pair is None:
        return replace(verdict, unscored="No row has a true class, so there is no accuracy.")
    changed = (truth >= 0) & (before.labels != after.labels)
    return replace(
        verdict,
        n_labelled=pair.n_rows,
        new_accuracy=pair.accuracy[0],
        old_accuracy=pair.accuracy[1],
        new_auc=pair.auc[0],
        old_auc=pair.auc[1],
        accuracy_gap=pair.accuracy_gap,
        auc_gap=pair.auc_gap,
        put_right=int(np.sum(changed & (after.labels == truth))),
        made_wrong=int(np.sum(changed & (before.labels == truth))),
        still_wrong=int(np.sum(changed & (before.labels != truth) & (after.labels != truth))),
    )


def _answers(reading: Reading, classes: tuple[Label, ...]) -> Answers:
    """In the order of `classes`. A class that the model lacks has the probability 0."""
    forest = reading.version.forest
    labels, outputs = classes_and_outputs(forest, reading.rows)
    places = class_indices(list(forest.classes), classes)
    if outputs.shape[1] and not is_regressor(forest):
        outputs = outputs @ np.eye(len(classes))[places]
    return Answers(places[labels], outputs)
