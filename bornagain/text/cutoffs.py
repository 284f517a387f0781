"""A cut-off or bands in words. Their numbers are printed exactly."""

import numpy as np

from bornagain.model.arithmetic import Cutoff
from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.outputs import cut_values, only_class, output_of
from bornagain.text.conditions import class_word, label_text


def cutoff_text(cutoff: Cutoff, classes: tuple[Label, ...] = ()) -> str:
    """Such as "cut-off 0.3 for class yes", or a regressor's "bands at 100, 200".

    `classes` are those of the forest, tree or rules as they are shown, which may be renamed.
    """
    if cutoff.regression:
        return _numbers_text(cutoff)
    label = cutoff.positive
    if len(classes) == 2 and not cutoff.bands:
        label = classes[not cutoff.of_first]
    if label is None:
        return f"{_numbers_text(cutoff)} for the {'first' if cutoff.of_first else 'second'} class"
    return f"{_numbers_text(cutoff)} for class {label_text(label)}"


def _numbers_text(cutoff: Cutoff) -> str:
    if cutoff.bands:
        return f"bands at {edges_text(cutoff.bands)}"
    if cutoff.threshold is None:
        return "calibrated cut-off 0.5"
    return (
        f"cut-off {edges_text((cutoff.threshold,))}" + " of the decision function" * cutoff.margin
    )


def edges_text(edges: tuple[float, ...]) -> str:
    return ", ".join(repr(edge).removesuffix(".0") for edge in edges)


def value_text(forest: Forest, value: float) -> str:
    """One case's number beside where it is cut."""
    assert forest.cutoff is not None
    number = _rounded(value, forest.cutoff)
    return f"The {_output_name(forest)} is {number} ({_numbers_text(forest.cutoff)})."


def same_class_text(forest: Forest, rows: np.ndarray | None, what: str = "rows") -> str | None:
    """A warning if the cut-off gives every one of the encoded `rows` the same class, or else None.

    `what` names the rows, such as "training rows". With fewer than two rows, it warns only if the
    trees' least and greatest scores show that no input at all can get another class.
    """
    if forest.cutoff is None:
        return None
    rule, word = cutoff_text(forest.cutoff, forest.classes), class_word(forest.cutoff)
    if rows is None or len(rows) < 2:
        if (only := only_class(forest)) is None:
            return None
        return f"With {rule}, every input gets the same {word}, {label_text(forest.classes[only])}."
    labels = forest.decide(rows)
    if (labels != labels[0]).any():
        return None
    values = cut_values(forest, rows)
    low, high = (_rounded(float(value), forest.cutoff) for value in (values.min(), values.max()))
    return (
        f"With {rule}, all {len(rows):,} {what} get the same {word}, "
        f"{label_text(forest.classes[labels[0]])}. "
        f"Their {_output_name(forest)} lies between {low} and {high}."
    )


def _rounded(value: float, cutoff: Cutoff) -> str:
    """A number that is rounded only as far as keeps its side of the cut-off."""
    edges = cutoff.bands or (0.5 if cutoff.threshold is None else cutoff.threshold,)

    def sides(number: float) -> list[int]:
        return [(number > edge) - (number < edge) for edge in edges]

    texts = (f"{value:,.{digits}g}" for digits in range(6 if abs(value) > 100 else 3, 18))
    return next(text for text in texts if sides(float(text.replace(",", ""))) == sides(value))


def _output_name(forest: Forest) -> str:
    cutoff, output = forest.cutoff, output_of(forest)
    assert cutoff is not None and output is not None
    if cutoff.regression:
        return "prediction"
    kind = "calibrated probability" if output.calibrated else "probability"
    kind = "decision function" if cutoff.margin else kind
    classes = forest.scored if cutoff.bands else forest.classes
    return f"{kind} of {label_text(classes[not cutoff.of_first])}"
