"""The forest's decision on one case: the classes' totals, and each tree's vote."""

from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st
from jinja2 import Template

from bornagain.figures.labels import shortened
from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.model.forest import Forest
from bornagain.questions.slices.cells import TreeVotes
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import percents
from bornagain.text.conditions import label_text
from bornagain.text.cutoffs import value_text
from bornagain.ui.text import escape

_TEMPLATE = Template(Path(__file__).with_name("votes.html").read_text("utf-8"), autoescape=True)
_MOST_CHIPS = 200
_MOST_CLASSES = 5
_LONGEST_NAME = 28
_NO_PROBABILITIES = "Scores, since its probabilities are not known. The highest wins:"
_NOTES = {
    "hard": "Each tree's vote:",
    "soft": "Each tree's vote (their probabilities are averaged):",
    "boosted": "The class that each tree favours (their scores are added):",
}


def class_text(forest: Forest, label: int) -> str:
    """Markdown for a class, in bold behind its colour."""
    colour = class_colours(len(forest.classes))[label]
    name = escape(label_text(forest.classes[label]))
    return f':color[\N{BLACK SQUARE}]{{foreground="{colour}"}}\N{NO-BREAK SPACE}**{name}**'


def show_decision(forest: Forest, row: np.ndarray, cast: TreeVotes) -> None:
    """The decision on the encoded `row` in one line, with each tree's part behind a click."""
    says = f"#### The forest says {class_text(forest, cast.label)}"
    if cast.value is None and (shares := _probabilities(forest, row)) is not None:
        share = dict(_leading(shares, False, int(forest.vote == "boosted"))).get(cast.label)
        how = ", with {} of the votes" if forest.vote == "hard" else ", with a probability of {}"
        says += how.format(share) if share else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(says, anchors=False, width="content")
        with st.popover("Tree by tree", type="tertiary", icon=":material/info:"):
            if cast.value is None:
                show_votes(forest, row, cast)
            else:
                _show_scores(forest, cast)
    if cast.value is not None:
        st.markdown(escape(value_text(forest, cast.value)))


def show_votes(forest: Forest, row: np.ndarray, cast: TreeVotes) -> None:
    """`cast` is how the forest decides the encoded `row`."""
    if cast.value is not None:
        st.markdown(escape(value_text(forest, cast.value)))
        with st.expander("What each tree gives"):
            _show_scores(forest, cast)
        return
    names = [label_text(label) for label in forest.classes]
    colours, boosted = [*class_colours(len(names)), NEUTRAL], forest.vote == "boosted"
    shares = _probabilities(forest, row) if boosted else cast.totals
    decimals, short = 1 if boosted else 0, shortened(names, _LONGEST_NAME)
    totals = [
        {
            "name": names[i],
            "short": short[i],
            "colour": colours[i],
            "width": None if shares is None else round(100 * float(shares[i]), 1),
            "text": text,
        }
        for i, text in _leading(cast.totals if shares is None else shares, shares is None, decimals)
    ]
    title = "The model's probabilities:" if shares is not None else _NO_PROBABILITIES
    chips = [
        {
            "colour": colours[vote],
            "ink": _text_colour(colours[vote]),
            "text": _ballot(n, row, names, boosted),
        }
        for n, (vote, row) in enumerate(zip(cast.votes, cast.scores[:_MOST_CHIPS], strict=False), 1)
    ]
    parts = {"title": title * boosted, "totals": totals, "chips": chips}
    st.html(_TEMPLATE.render(parts, note=_NOTES[forest.vote]))
    if shares is not None and boosted and shares[cast.label] < shares.max() - 1e-6:
        st.caption("The model has a cut-off of its own, so it need not give the likelier class.")
    if cast.tied:
        winner = "last" if forest.arithmetic.last_wins else "first"
        st.caption(f"A tie. The model gives it to the {winner} of the tied classes.")
    if forest.n_trees > _MOST_CHIPS:
        with st.expander(f"These are the first {_MOST_CHIPS}. All {forest.n_trees:,} trees"):
            numbers = pd.RangeIndex(1, forest.n_trees + 1, name="tree")
            st.dataframe(pd.DataFrame(cast.scores, numbers, names), height=240)


def _probabilities(forest: Forest, row: np.ndarray) -> np.ndarray | None:
    try:
        return forest.probabilities(row[None])[0].astype(float)
    except BornAgainError:
        return None


def _show_scores(forest: Forest, cast: TreeVotes) -> None:
    """Under a cut-off a tree has no class of its own, so its scores are shown."""
    numbers = pd.RangeIndex(1, forest.n_trees + 1, name="tree")
    table = pd.DataFrame(cast.scores, numbers, list(map(label_text, forest.scored)))
    st.dataframe(table.iloc[:, int(forest.vote == "boosted") :], height=240)


def _leading(scores: np.ndarray, raw: bool, decimals: int = 0) -> list[tuple[int, str]]:
    """The classes with the highest scores, in their own order, and those scores as text.

    Unless they are `raw`, the scores are shares.
    """
    labels = sorted(np.argsort(-scores, kind="stable")[:_MOST_CLASSES].tolist())
    close = len(scores) > 1 and 0 < np.diff(np.sort(scores)[-2:])[0] < 0.01
    if raw:
        return [(i, f"{scores[i]:+.{2 + 2 * close}f}") for i in labels]
    shares = np.clip(scores[labels], 0, 1).round(12).tolist()
    return list(zip(labels, percents(shares, 2 if close else decimals), strict=True))


def _ballot(number: int, scores: np.ndarray, names: list[str], boosted: bool) -> str:
    said = [f"{names[i]} {text}" for i, text in _leading(scores, boosted) if scores[i]]
    return f"Tree {number}: {', '.join(said) or 'no score'}"


def _text_colour(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#14161A" if 0.3 * red + 0.59 * green + 0.11 * blue > 125 else "#FFFFFF"
