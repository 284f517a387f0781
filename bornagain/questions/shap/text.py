"""SHAP values in words and as HTML. Only the sentences on one case need its row."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from markupsafe import Markup

from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.decimals import figure_text
from bornagain.text.guarantee import forest_text

if TYPE_CHECKING:
    from bornagain.questions.shap.result import ShapValues

FEATURES_SHOWN = 10
_CLEAR_TREND = 0.8
_UNITS = {
    "probability": "probability of {}",
    "votes": "share of the votes for {}",
    "log-odds": "log-odds of {}",
    "decision function": "decision function for {}",
    "softmax": "score of {} before the softmax",
    "margin": "lead of {} in the model's score",
    "score": "score of {}",
    "prediction": "prediction",
    "logarithm": "logarithm of the prediction",
    "square root": "square root of the prediction",
}

DIFFERENCE = (
    "Main factors describe how this case differs from an average one. "
    "A proven reason guarantees the decision for every case that meets it."
)


class Driver(NamedTuple):
    feature: int
    name: str
    mean: float
    trend: str


def unit_text(shap: ShapValues) -> str:
    unit = _UNITS[shap.scale].format("" if shap.toward is None else label_text(shap.toward))
    return unit + " before calibration" * shap.calibrated


def drivers(shap: ShapValues) -> list[Driver]:
    """The features that move some row, the most important first."""
    names, order = Wording(shap.domain).names, np.argsort(-np.array(shap.means), kind="stable")
    return [
        Driver(at, names[at], shap.means[at], _trend_text(shap.trends[at]))
        for at in order.tolist()
        if shap.means[at] > 0
    ]


def _trend_text(trend: float) -> str:
    if abs(trend) < _CLEAR_TREND:
        return ""
    return f"higher values mostly {'raise' if trend > 0 else 'lower'} it"


def tally(shap: ShapValues, noun: str = "row") -> str:
    """Such as "200 rows", or "120 of 200 rows" after a stop."""
    return f"{shap.n_finished:,} of " * (not shap.complete) + counted(shap.n_rows, noun)


def signed(value: float) -> str:
    """A push, such as +0.12."""
    return ("+" if value > 0 else "\N{MINUS SIGN}" * (value < 0)) + figure_text(abs(value), 2)


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def headline(shap: ShapValues, noun: str = "row") -> str:
    """The answer to "what drives this model?", in one sentence. `noun` may be "test row"."""
    if not (names := [driver.name for driver in drivers(shap)[:3]]):
        return f"On {tally(shap, noun)}, no feature moves the {unit_text(shap)}."
    subject, verb = ("features that move", "are") if names[1:] else ("feature that moves", "is")
    return (
        f"On {tally(shap, noun)}, the {subject} the {unit_text(shap)} most {verb} {listed(names)}."
    )


def notes(shap: ShapValues) -> list[str]:
    """What the figures are, and what they are not."""
    lines = [
        f"These are exact interventional SHAP values of {forest_text(shap.about, shap.classes)}.",
        f"A row's values add up to its {unit_text(shap)}, less the mean of "
        f"{figure_text(shap.base)} on {counted(shap.n_background, 'background row')}.",
    ]
    if shap.calibrated:
        lines.append("The calibrator comes after that sum, so it does not change the values.")
    if (cutoff := shap.about.cutoff) and (cutoff.bands or cutoff.threshold is not None):
        lines.append(
            f"The values do not depend on the {cutoff_text(cutoff, shap.classes)}, "
            "but a row's decision and its main factors do."
        )
    return [*lines, "They describe the model. They prove nothing, and show no cause in the world."]


def case_sentence(shap: ShapValues, place: int = 0, n_factors: int = 4) -> str:
    """Such as "The 2 main factors toward approve are income and age."."""
    names, ranked = Wording(shap.domain).names, shap.ranked(n_factors)[place].tolist()
    goal = "away from the average"
    if shap.classes:
        goal = f"toward {label_text(shap.classes[shap.decisions[place]])}"
    if not (factors := [names[at] for at in ranked if at >= 0]):
        return f"No feature pushed this case {goal}, compared with an average case."
    what = f"{len(factors)} main factors {goal} are" if factors[1:] else f"only factor {goal} is"
    return f"The {what} {listed(factors)}."


def against_sentence(shap: ShapValues, place: int = 0) -> str:
    """Names a row's strongest push if that is against its decision, and is otherwise empty."""
    pushes = np.nan_to_num(shap.pushes()[place])
    if not shap.classes or -pushes.min() <= max(pushes.max(), 0):
        return ""
    return (
        f"The strongest push, from {Wording(shap.domain).names[pushes.argmin()]}, was against it."
    )


def shap_repr(shap: ShapValues) -> str:
    features = counted(len(shap.domain), "feature")
    return one_line(f"<ShapValues: {tally(shap)}, {features}, {unit_text(shap)}>")


def shap_str(shap: ShapValues) -> str:
    found = drivers(shap)
    lines = [f"{headline(shap)} The mean size of each feature's SHAP value, in that unit:"]
    for driver in found[:FEATURES_SHOWN]:
        trend = f" ({driver.trend})" if driver.trend else ""
        lines.append(f"  {driver.name}: {figure_text(driver.mean)}{trend}")
    return "\n".join(map(one_line, filter(None, [*lines, _more(found), " ".join(notes(shap))])))


def _more(found: list[Driver]) -> str:
    more = len(found) - FEATURES_SHOWN
    return f"The other {counted(more, 'feature moves', 'features move')} it less." * (more > 0)


def shap_section(shap: ShapValues, with_headline: bool = True) -> Markup:
    """A bar for each of the most important features, for a notebook or the report."""
    found = drivers(shap)
    page = templates(__name__).get_template("shap_section.html")
    return Markup(
        page.render(
            headline=headline(shap) if with_headline else "",
            unit=unit_text(shap),
            bars=[
                (each.name, 100 * each.mean / found[0].mean, figure_text(each.mean), each.trend)
                for each in found[:FEATURES_SHOWN]
            ],
            colour=class_colours(1)[0],
            note=" ".join(filter(None, [_more(found), *notes(shap)])),
        )
    )
