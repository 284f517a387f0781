"""The smallest change that flips the decision, with the controls that constrain it."""

from functools import partial

import streamlit as st

from bornagain.model.guarantee import Status
from bornagain.model.tree import Tree
from bornagain.questions.changes.moves import OVERSHOOT
from bornagain.questions.changes.smallest import Flip, covers, smallest_change
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.votes import class_text
from bornagain.ui.progress import show_job
from bornagain.ui.text import escape
from bornagain.wording.conditions import Wording, label_text

_ANY = -1  # among the target classes
_QUICK_LEAVES = 2000  # an identical tree of this size is searched faster than a job can start
_MOST_ROWS = 2000
_COST = (
    "The size of a change is the sum, over the features, of the distance moved divided by the "
    "feature's range. Another category, or a missing value filled in, counts 1. New values keep "
    "to as many decimals as the data has."
)


def show_change(case: Case, label: int, trees: list[Tree]) -> Flip | None:
    """`label` is the forest's class for the case. Returns the change, once it is known."""
    answer = st.container()
    locked, target = _constraints(case, label)
    tree = max((t for t in trees if covers(t.region, case.row)), key=_is_identical, default=None)
    rows = case.data.X[:: len(case.data) // _MOST_ROWS + 1] if case.data else None
    question = (case.forest, case.row, case.scales)
    search = partial(smallest_change, *question, tree=tree, rows=rows, locked=locked, target=target)
    key = (case.key, tree, locked, target)
    with answer:
        flip: Flip | None
        if (
            tree
            and _is_identical(tree)
            and not tree.region.narrowed
            and tree.n_leaves <= _QUICK_LEAVES
        ):
            flip = case.memo("change", key, search)
        else:
            flip = show_job(case.jobs.run("change", key, search), "Searching", key="change")
        if flip is not None:
            _show_flip(case, flip, bool(locked), target, tree)
    return flip


def _is_identical(tree: Tree) -> bool:
    return tree.claim.status is Status.IDENTICAL


def _constraints(case: Case, label: int) -> tuple[tuple[int, ...], int | None]:
    forest, target = case.forest, _ANY
    with st.container(horizontal=True):
        locked = st.multiselect(
            "Lock features",
            range(len(forest.domain)),
            format_func=forest.feature_names.__getitem__,
            placeholder="None",
            key=f"locked-{case.study.key}",
            persist_state="session",
        )
        if len(forest.classes) > 2:
            target = st.selectbox(
                "Change it to",
                [_ANY, *(index for index in range(len(forest.classes)) if index != label)],
                format_func=lambda i: "Any other" if i == _ANY else label_text(forest.classes[i]),
                key=f"target-{case.study.key}-{label}",
                width=130,
            )
    return tuple(sorted(locked)), None if target == _ANY else target


def _show_flip(case: Case, flip: Flip, locks: bool, target: int | None, tree: Tree | None) -> None:
    forest = case.forest
    if flip.row is None or flip.label is None:
        goal = "flips the decision" if target is None else f"gives {class_text(forest, target)}"
        which = "No change to the unlocked features" if locks else "No change"
        if flip.proven:
            st.info(f"{which} {goal}. That is proven.{_terms(case, rounded=False)}")
        else:
            st.info(f"{which} that {goal} was found. One may exist: {_why_unproven(tree)}.")
        return
    value = Wording(forest.domain).value
    lines = [
        f"- {escape(forest.feature_names[i])}: {escape(value(i, case.row[i]))} "
        f"\N{RIGHTWARDS ARROW} **{escape(value(i, flip.row[i]))}**"
        for i in flip.changed
    ]
    st.markdown("\n".join([f"The forest would say {class_text(forest, flip.label)} with:", *lines]))
    claim = (
        f"No smaller change exists.{_terms(case, rounded=True)}"
        if flip.proven
        else f"A smaller change may exist: {_why_unproven(tree)}."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        text = f"Size {flip.cost:.3g}, confirmed with the forest. {claim}"
        st.caption(text, help=_COST, width="stretch")
        st.button("Try it", key="try-change", on_click=case.move_to, args=(flip.row,))


def _terms(case: Case, rounded: bool) -> str:
    """What a proof about changes assumes of the new values."""
    pairs = zip(case.forest.domain.features, case.scales, strict=True)
    decimals = {scale.decimals for feature, scale in pairs if not feature.categories}
    terms = ["for values at the data's precision"] if decimals - {None} else []
    if rounded and None in decimals:
        terms.append(f"to within {OVERSHOOT:.2%} of the size")
    return f" This holds {', and '.join(terms)}." if terms else ""


def _why_unproven(tree: Tree | None) -> str:
    if tree is not None and _is_identical(tree):
        return "the tree is identical only within its region"
    return "only an identical tree can rule that out"
