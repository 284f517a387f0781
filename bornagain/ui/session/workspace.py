"""What one visitor is working on. It outlasts page changes and reloads."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from bornagain.model.features import Domain
from bornagain.model.rules import Rule
from bornagain.questions.assessment.comparison import Comparison, ScoredTree, Scores
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.audit.claims import Hypothesis
from bornagain.questions.audit.result import Finding
from bornagain.study.carry_over import (
    ClassName,
    Item,
    RegionLimit,
    items_of,
    origin_of,
    unproven,
    with_results,
    with_settings,
)
from bornagain.study.contents import Converted, Options, Role, StudyContents, WithinItems
from bornagain.study.data import StudyData
from bornagain.study.rules import RuleLimits
from bornagain.study.saved.checking import Recheck
from bornagain.study.saved.file import SavedSource
from bornagain.study.saved.results import plain_within
from bornagain.study.showing import starting_study
from bornagain.study.sources import SampleSource, Source, subject_of
from bornagain.study.uploads import Upload
from bornagain.ui.controls import EndOfPage
from bornagain.ui.session.forest_controls import ForestControls
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.jobs.job import Job, Value
from bornagain.ui.session.jobs.scheduler import Jobs, shared_scheduler
from bornagain.ui.session.panels import Panel
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.returning import current_visit, leave_token
from bornagain.ui.session.trees import Trees, default_options

READING = "read "  # starts the name of each job that reads an upload
STUDY_SLOT = "saved study"


@dataclass
class Opened:
    """A study file as it was read, whether its check was `asked` for, and what that found."""

    work: StudyContents
    asked: bool = False
    checks: list[Recheck] | None = None

    @property
    def holds(self) -> bool:
        return self.checks is not None and all(each.holds for each in self.checks)


class _Settings(NamedTuple):
    """A recipe, and the values of the Forest page's controls that give it."""

    source: Source | SavedSource | None
    controls: dict[str, Any]


class Workspace:
    """`source` is None while the visitor has chosen to upload, and has not done so yet.

    `shown` is the study on the page that is being drawn. `findings` go into the reports, and
    `own_rules` into the list of rules. `set_aside` is the visitor's work that the current study has
    not taken, newest first, and `rechecked` identifies the study that it was last tried on.
    """

    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.source: Source | SavedSource | None = SampleSource()
        self.options = default_options()
        self.limits = RuleLimits(time_limit=min(RuleLimits.time_limit, host().time_limit))
        self.findings: dict[tuple[Hypothesis, WithinItems], Finding] = {}
        self.own_rules: tuple[Rule, ...] = ()
        self.set_aside: list[Item] = []
        self.rechecked = ""
        self.page = "forest"  # the one that is being drawn
        self.forest_page = ForestControls()
        self.forest_controls: dict[str, Any] = {}  # as they were when the study was last shown
        self._trees: Trees | None = None
        self._built_from: Source | SavedSource | None = None
        self._earlier: dict[str, _Settings] = {}  # by the origin of what is set aside
        self.uploads: dict[str, Upload] = jobs.uploads
        self.n_uploads = Counter[str]()  # by slot
        self._study: StudyData | None = None
        self.domain_key = ""  # changes when the features do, to give the region new controls
        self._memos: dict[str, tuple[Any, Any]] = {}
        self._built: StudyData | StudyContents | None = None
        self._carried: StudyContents | None = None
        self.opened: Opened | None = None
        self.shown: StudyData | None = None
        if path := host().study:
            self.uploads[STUDY_SLOT] = starting_study(path)
            self.source = SavedSource(self.uploads[STUDY_SLOT])

    @classmethod
    def current(cls) -> "Workspace":
        visit = current_visit(lambda: cls(Jobs(shared_scheduler())))
        leave_token(visit)
        workspace = st.session_state.workspace = visit.work
        workspace.jobs.present = visit.present
        return workspace

    def close(self) -> None:
        """Let go of everything, even though a session that has ended may still point here."""
        self.uploads.clear()
        self.remove_upload("")
        self.discard_set_aside()

    def study(self) -> StudyData:
        """The current forest and rows. Until they are ready, shows why not and ends the page."""
        if self.page != "forest":
            self.forest_page.catch_up(self.page)
        if self.source is None:
            self.stop_converting()
            st.info("There is no forest yet. Upload a file or pick a sample on the Forest page.")
            st.page_link("pages/forest.py", icon=":material/forest:")
            raise EndOfPage
        job: Job[Any] = self.jobs.run("study", self.source, self.source.build)
        if job.value is None or job.value is not self._built:
            self.stop_converting(but="study")
        built = show_job(job, self.source.doing, key="study")
        if built is None:
            raise EndOfPage
        if built is not self._built:
            self._change_to(built)
            self._built, self._built_from = built, self.source
        self.shown = self.carried.study
        return self.shown

    @property
    def carried(self) -> StudyContents:
        """The current study, with the results that it came with."""
        assert self._carried is not None
        return self._carried

    def has(self, study: StudyData) -> bool:
        """Whether this is still the current study."""
        return study is self._study

    def take(self, work: StudyContents) -> None:
        """Go on from results that were opened, or that were found under other class names."""
        self._carried, self._study, self.options = work, work.study, work.options
        self.limits = work.limits
        self._take_own_results(work)
        self.jobs.take_back()
        self._trees = Trees(work.study, self.jobs, self.memo)
        self._trees.take(work.trees, work.curve, work.options)

    def set_option(self, name: str, value: Any) -> None:
        """For a control's callback, which runs even if the visitor leaves the page at once."""
        self.options = replace(self.options, **{name: value})

    def take_rechecked(self, checked: dict[Item, Item]) -> None:
        """Keep the rules and findings that `recheck` has confirmed for the current study."""
        items = [checked.get(item, item) for item in self.set_aside]
        work, self.set_aside = with_results(self._work(), items)
        self._take_own_results(work)
        self.rechecked = origin_of(work.study)

    def doubt_own_results(self) -> None:
        """Have the findings and the visitor's rules checked again before they are shown."""
        work = replace(self._work(), options=Options())
        results = [item for item in items_of(work, None) if not isinstance(item, ClassName)]
        self.set_aside, self.rechecked = [*map(unproven, results), *self.set_aside], ""

    def can_undo(self) -> bool:
        """Whether a change of the Forest page's controls is what set the latest work aside."""
        earlier = self._earlier.get(self.set_aside[0].origin) if self.set_aside else None
        return earlier is not None and any(
            st.session_state.get(key, value) != value for key, value in earlier.controls.items()
        )

    def undo(self) -> None:
        """A button's callback. Goes back to the settings under which the latest work held."""
        if self.can_undo():
            self.source, controls = self._earlier[self.set_aside[0].origin]
            st.session_state.update(controls)
            self.forest_page.applied = controls

    def discard_set_aside(self) -> None:
        self.set_aside, self._earlier = [], {}

    def _change_to(self, built: StudyData | StudyContents) -> None:
        """Go on with another forest, and with as much of the visitor's work as fits it."""
        before = self._study
        same = isinstance(built, StudyData) and before and _columns(before) == _columns(built)
        if isinstance(built, StudyContents):
            work = built.limited(host().time_limit)
            self.opened = Opened(work)
            work = replace(work, study=replace(work.study))  # a new object resets each page
        else:
            options = self.options if same else replace(self.options, within=())
            work, self.opened = StudyContents(built, options, limits=self.limits), None
        own = [item for item in self._own_work() if not (same and isinstance(item, RegionLimit))]
        work, left = with_settings(work, own + self.set_aside, subject_of(self.source))
        work, self.set_aside = with_results(work, left)
        if before is not None:
            self._earlier[origin_of(before)] = _Settings(self._built_from, self.forest_controls)
        origins = {item.origin for item in self.set_aside}
        self._earlier = {key: each for key, each in self._earlier.items() if key in origins}
        self.rechecked = ""
        if not same or work.options.within != self.options.within:
            self.domain_key, forest = uuid.uuid4().hex, work.study.forest
            within = plain_within(forest, work.options.within)
            fill_region_editor(f"region:{self.domain_key}", forest.domain, within)
        self.take(work)

    def _work(self) -> StudyContents:
        assert self._study is not None
        findings = dict(self.findings)
        return StudyContents(self._study, self.options, findings=findings, own_rules=self.own_rules)

    def _own_work(self) -> list[Item]:
        return [] if self._study is None else items_of(self._work(), subject_of(self._built_from))

    def _take_own_results(self, work: StudyContents) -> None:
        self.own_rules = work.own_rules
        self.findings.clear()  # the Audit page holds this same dictionary
        self.findings.update(work.findings)

    def first_panels(self) -> dict[Role, Panel]:
        """The Forest page's trees for the study that `study()` last returned."""
        assert self._trees is not None
        return self._trees.first_panels(self.options)

    def panels(self, case: np.ndarray | None = None) -> dict[Role, Panel]:
        """All its trees, started if need be. `case` is the encoded row that the visitor is at."""
        assert self._trees is not None
        return self._trees.panels(self.options, case)

    def shown_trees(self) -> dict[str, Panel]:
        """The trees that were last on screen, by title, with the leading one first."""
        return {} if self._trees is None else self._trees.shown()

    def finished_trees(self) -> tuple[Converted, ...]:
        return () if self._trees is None else self._trees.finished(self.options)

    @property
    def curve(self) -> SizeCurve | None:
        """The size curve, if it is finished."""
        return None if self._trees is None else self._trees.curve(self.options)

    def comparison(self, panels: dict[Role, Panel]) -> Comparison:
        """The figures of the forest and of the trees that are ready."""
        study, within = self._study, self.options.within
        assert study is not None
        trees = {panel.title: panel.tree for panel in panels.values() if panel.tree is not None}
        seconds = {panel.title: panel.result.seconds for panel in panels.values() if panel.result}
        local = [panel.title for panel in panels.values() if panel.role == "region" and panel.tree]

        def compare() -> Comparison:
            whole = {title: tree for title, tree in trees.items() if title not in local}
            compared = study.compare(whole, study.forest.within(dict(within))[1], seconds)
            # The tree of a region does not decide the rows that the others are measured on.
            unscored = {name: ScoredTree(trees[name], Scores(), seconds[name]) for name in local}
            return replace(compared, trees=compared.trees | unscored)

        return self.memo("comparison", (study, trees, within), compare)

    def memo(self, name: str, key: object, make: Callable[[], Value]) -> Value:
        """The result of quick work on the page, kept for as long as `key` stays equal."""
        memo = self._memos.get(name)
        if memo is None or memo[0] != key:
            memo = self._memos[name] = key, make()
        return memo[1]

    def remembered(self, name: str) -> Any:
        """What `memo` last gave under a name, whatever the key was."""
        return self._memos.get(name, (None, None))[1]

    def remove_upload(self, slot: str) -> None:
        """Let go of a file and its results. The visitor's own work is set aside, without rows."""
        self.uploads.pop(slot, None)
        self.set_aside = [*map(unproven, self._own_work() + self.set_aside)]
        self.options = replace(self.options, within=())
        self.findings.clear()
        self.own_rules, self._earlier, self._built_from = (), {}, None
        self.source = self._study = self._built = self._carried = self.opened = self.shown = None
        self._trees = None
        self._memos.clear()
        self.jobs.clear()

    def stop_converting(self, but: str = "") -> None:
        """Give up the work on a forest that is being replaced. Files go on being read."""
        for name in self.jobs.active():
            if name != but and not name.startswith(READING):
                self.jobs.drop(name)


def _columns(study: StudyData) -> list[tuple[str, tuple[object, ...]]]:
    return [(feature.name, feature.categories) for feature in study.forest.domain.features]


def fill_region_editor(scope: str, domain: Domain, within: WithinItems) -> None:
    """`scope` must be new, and each limit a tuple of categories or of two bounds."""
    st.session_state[scope] = [name for name, _ in within]
    for name, limit in within:
        index = domain.index(name)
        feature, key = domain.features[index], f"{scope}:{index}"
        if feature.categories:
            st.session_state[key] = [*map(feature.listed_code, limit)]
        else:
            st.session_state[f"{key}:From"], st.session_state[f"{key}:To"] = limit
