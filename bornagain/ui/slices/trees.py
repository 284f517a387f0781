"""The tree under the panels: one of the study's, or the exact tree of the slice or of a region."""

from dataclasses import dataclass

import streamlit as st

from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import size_text
from bornagain.questions.conversion.result import Result
from bornagain.questions.slices.cells import CellBlock
from bornagain.questions.slices.plane import Plane
from bornagain.questions.slices.tree import slice_tree
from bornagain.ui.controls import bound
from bornagain.ui.explain.path import show_lit_tree
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.progress import show_job, show_panel_state
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape

SLICE = "slice"
MOST_DRAWN = 3  # trees beside the forest

FIRST_SECONDS = 1.3
_LONGER_SECONDS = 30


@dataclass(eq=False)
class TimeLimit:
    """How long the visitor is willing to wait for one region's tree."""

    seconds: float = FIRST_SECONDS

    @property
    def longer(self) -> float:
        return min(max(_LONGER_SECONDS, 4 * self.seconds), host().time_limit)

    def extend(self) -> None:
        self.seconds = self.longer


@dataclass(frozen=True)
class RegionSearch:
    """The search for the smallest tree of the slice or a region. `result` is as the page began."""

    what: str
    job: Job[Result]
    result: Result | None
    time_limit: TimeLimit

    @classmethod
    def start(
        cls, workspace: Workspace, view: View, plane: Plane, selected: CellBlock | None
    ) -> "RegionSearch":
        objective, region = workspace.options.objective, selected and selected.region
        key = (view.key, region, objective)
        time_limit = view.case.memo("time_limit", key, TimeLimit)
        arguments = (view.case.forest, plane, region, objective, time_limit.seconds)
        job = workspace.jobs.run(SLICE, (key, time_limit.seconds), slice_tree, *arguments)
        return cls("slice" if selected is None else "region", job, job.value, time_limit)

    @property
    def title(self) -> str:
        """A name that claims no more than was proven."""
        result = self.result
        if result is None or not result.faithful:
            return f"Tree of this {self.what}"
        return f"{'Exact' if result.optimal else 'Identical'} tree of this {self.what}"


def chosen_tree(view: View, panels: dict[Role, Panel]) -> str:
    """The visitor's choice. Without one, an identical tree: the forest's, or else the slice's."""
    result = panels["main"].result
    if view.tree is not None and view.tree in (*panels, SLICE):
        return view.tree
    return "main" if result is not None and result.faithful else SLICE


def drawn_trees(panels: dict[Role, Panel], chosen: str) -> dict[str, tuple[str, Tree]]:
    """The trees that are ready, with their titles. A fourth is drawn only while it is chosen.

    The tree near the case may cover only a sliver of the plot, so the slice's own takes its place.
    """
    roles = [role for role in panels if not (role == "region" and chosen == SLICE)]
    if len(roles) > MOST_DRAWN:
        roles.remove("heuristic" if chosen == "small" else "small")
    return {role: (panels[role].title, tree) for role in roles if (tree := panels[role].tree)}


def show_tree_choice(view: View, panels: dict[Role, Panel]) -> None:
    names = {str(role): panel.title for role, panel in panels.items()}
    names[SLICE] = "The exact tree of this slice"
    chosen = chosen_tree(view, panels)
    st.segmented_control(
        "Tree",
        list(names),
        default=chosen,
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("-".join(["slice-tree", *names.values()]), chosen, view.choose),
    )


def show_study_tree(view: View, panel: Panel) -> None:
    tree = show_panel_state(panel, key=panel.role)
    if tree is not None:
        st.caption(f"{size_text(tree)}. {escape(tree.guarantee)}.")
        show_lit_tree(view.case, tree, view.case.wording(), "slice-viewer")


def show_region_tree(view: View, search: RegionSearch) -> None:
    job, time_limit = search.job, search.time_limit
    result = show_job(job, f"Converting this {search.what}", key=SLICE)
    with st.container(horizontal=True, vertical_alignment="center"):
        if result is not None:
            st.markdown(f"**{search.title}.** {size_text(result.tree)}. {_claim(result)}")
        if (
            not (job.active or (result and result.optimal))
            and time_limit.longer > time_limit.seconds
        ):
            label = f"Search longer (up to {time_limit.longer:g} s)"
            st.button(
                label, key="search-longer", icon=":material/more_time:", on_click=time_limit.extend
            )
    if result is not search.result:
        st.rerun()  # it ended since the panels were drawn
    if result is not None:
        show_lit_tree(view.case, result.tree, view.case.wording().for_cells(), "slice-viewer")


def _claim(result: Result) -> str:
    text = f"{escape(result.tree.guarantee)}."
    if result.faithful and not result.optimal:
        least = "{} leaves" if result.objective == "leaves" else "depth {}"
        text += f" Not proven smallest: any needs at least {least.format(result.lower_bound)}."
    return text
