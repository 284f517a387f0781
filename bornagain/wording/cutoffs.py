"""A cut-off or bands in words. Their numbers are printed exactly."""

from bornagain.model.arithmetic import Cutoff
from bornagain.model.forest import Forest
from bornagain.model.outputs import output_of
from bornagain.wording.conditions import label_text


def cutoff_text(cutoff: Cutoff) -> str:
    """Such as "cut-off 0.3", or "bands at 0.2, 0.6"."""
    if cutoff.bands:
        return f"bands at {edges_text(cutoff.bands)}"
    if cutoff.threshold is None:
        return "calibrated cut-off 0.5"
    notes = " of the decision function" * cutoff.margin + " for the first class" * cutoff.of_first
    return f"cut-off {edges_text((cutoff.threshold,))}{notes}"


def edges_text(edges: tuple[float, ...]) -> str:
    return ", ".join(repr(edge).removesuffix(".0") for edge in edges)


def value_text(forest: Forest, value: float) -> str:
    """One case's number beside where it is cut. It is rounded only as far as keeps its side."""
    cutoff, output = forest.cutoff, output_of(forest)
    assert cutoff is not None and output is not None
    edges = cutoff.bands or (0.5 if cutoff.threshold is None else cutoff.threshold,)

    def sides(number: float) -> list[int]:
        return [(number > edge) - (number < edge) for edge in edges]

    texts = (f"{value:,.{digits}g}" for digits in range(6 if abs(value) > 100 else 3, 18))
    number = next(text for text in texts if sides(float(text.replace(",", ""))) == sides(value))
    kind = "calibrated probability" if output.calibrated else "probability"
    kind = "decision function" if cutoff.margin else kind
    of_class = f"{kind} of {label_text(forest.scored[not cutoff.of_first])}"
    what = "prediction" if cutoff.regression else of_class
    return f"The {what} is {number} ({cutoff_text(cutoff)})."
