"""Other names for a model's classes. Only their position counts in any decision."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bornagain.model.features import Label, as_labels, list_some
from bornagain.model.rules import Rules
from bornagain.runtime.errors import BornAgainError

LONGEST_NAME = 100


def checked_names(classes: tuple[Label, ...], names: Any) -> tuple[Label, ...]:
    """One label per class, from a list or from `{class: name}`. A blank name keeps the class."""
    if isinstance(names, Mapping):
        if unknown := [label for label in names if label not in classes]:
            raise BornAgainError(
                f"The model has no class {list_some(unknown)}. It has {list_some(classes)}."
            )
        names = [names.get(label, "") for label in classes]
    if isinstance(names, str) or not hasattr(names, "__len__") or len(names) != len(classes):
        raise BornAgainError(f"Give one name for each class, in this order: {list_some(classes)}.")
    texts = [" ".join(str(name).split()) for name in names]
    if max(map(len, texts)) > LONGEST_NAME:
        raise BornAgainError(f"The name of a class can have at most {LONGEST_NAME} characters.")
    shown = [text or str(label) for text, label in zip(texts, classes, strict=True)]
    return classes if shown == [*map(str, classes)] else as_labels(shown, "names of the classes")


def renamed_rules(rules: Rules, classes: tuple[Label, ...]) -> Rules:
    names = dict(zip(rules.classes, classes, strict=True))
    listed = tuple(replace(rule, prediction=names[rule.prediction]) for rule in rules)
    return replace(rules, rules=listed, classes=classes)
