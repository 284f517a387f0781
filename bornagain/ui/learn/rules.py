"""Step 8: where one tree is out of reach, a few rules can still be proven."""

import streamlit as st

from bornagain.lesson.rules import UNSURE, GridRule, choose_rules, prove
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard, describe
from bornagain.ui.learn.slide import Slide, controls, lead, number_choice, remarks

_MOST_RULES = 4  # that a slide has room for


def show_rules(slide: Slide) -> None:
    example, grid, rules = slide.example, slide.example.grid, _rules(slide)
    lead(
        "Where a forest is too large for an identical tree, a few rules can often still be proven."
    )
    with controls():
        counts = list(range(1, len(rules) + 1))
        shown = rules[: number_choice("Rules", counts, min(2, len(rules)), slide.key("rules"))]
        st.caption("The dots are the training rows. Each rule covers as many new rows as it can.")
    n_covered, board = sum(rule.n_rows for rule in shown), GridBoard(grid)
    board.fade(set(grid.whole.cells()).difference(*(rule.region.cells() for rule in shown)))
    board.rows(example.rows, example.labels)
    for number, rule in enumerate(shown, 1):
        board.region(rule.region, "region")
        board.label(rule.region, f"Rule {number}", "note")
    left, right = st.columns(2, gap="large")
    with left:
        board.show("The rules' regions", key="learn-rules", height=slide.height)
    with right:
        remarks(
            "\n".join(f"{number}. {_text(slide, rule)}" for number, rule in enumerate(shown, 1)),
            "Otherwise, **ask the forest**.",
            f"The rules cover **{n_covered} of {len(example.rows)} rows**. "
            "A pruned tree answers every case, but may differ from the forest. Rules answer only "
            "some cases, and never differ.",
        )


def show_proof(slide: Slide) -> None:
    grid, rules = slide.example.grid, _rules(slide)
    proofs = [prove(grid, rule) for rule in rules]
    lead("Ask each tree how it can vote in the region. If that leaves a doubt, cut and ask again.")
    with controls():
        numbers, longest = list(range(1, len(rules) + 1)), proofs.index(max(proofs, key=len))
        place = number_choice("Rule", numbers, longest + 1, slide.key("proven")) - 1
        st.caption("A letter is one tree's vote in the piece, and a ? is a vote that varies.")
    rule, pieces, board = rules[place], proofs[place], GridBoard(grid)
    board.focus(rule.region)
    for piece in pieces:
        votes = ("?" if vote == UNSURE else str(grid.forest.classes[vote]) for vote in piece.votes)
        board.region(piece.region, "cut")
        board.label(piece.region, "".join(votes), "small" * (grid.forest.n_trees > 3))
    left, right = st.columns(2, gap="large")
    with left:
        board.show("The pieces of the proof", key="learn-rules", height=slide.height)
    with right:
        remarks(
            _text(slide, rule),
            f"**{counted(len(pieces), 'piece settles', 'pieces settle')} "
            f"{counted(len(list(rule.region.cells())), 'cell')}**: in each, "
            f"{grid.forest.classes[rule.label]} wins even if every ? votes against it.",
            "This needs no list of cells, so it often works on 100 trees and tens of features. "
            "To see that, choose the sample *Loans* on the Forest page.",
        )
        with controls():
            st.page_link("pages/forest.py", label="Choose a forest", icon=":material/forest:")
            st.page_link("pages/rules.py", label="See its proven rules", icon=":material/rule:")


def _rules(slide: Slide) -> list[GridRule]:
    return choose_rules(slide.example.grid, slide.example.rows)[:_MOST_RULES]


def _text(slide: Slide, rule: GridRule) -> str:
    grid, says = slide.example.grid, slide.example.forest.classes[rule.label]
    if rule.region == grid.whole:
        return f"Always **{says}**."
    return f"If {describe(grid, rule.region)}, then **{says}**."
