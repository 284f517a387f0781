"""A visitor's rules: the search for them, and what they have chosen and written."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

import pandas as pd
import streamlit as st

from bornagain.model.region import Region
from bornagain.model.rules import Rule, Rules
from bornagain.model.verdict import StopReason
from bornagain.questions.rules.api import find_rules
from bornagain.questions.rules.coverage import extended
from bornagain.questions.rules.listing import Listing
from bornagain.study.carry_over import moved_rule
from bornagain.study.data import StudyData
from bornagain.study.naming import renamed_rule
from bornagain.study.rules import RuleLimits, listing_of
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace

Pane = Literal["Coverage", "Rows", "Your own rule"]


@dataclass(eq=False)
class RuleState:
    """The state of the Rules page, which lasts until the forest changes.

    The editor starts from `draft`, and is reset whenever `n_drafts` rises. `submitted` is the
    rule that was last checked.
    """

    workspace: Workspace
    study: StudyData
    pane: Pane = "Coverage"
    chosen: Rule | None = None
    draft: Rule | None = None
    n_drafts: int = 0
    asked: bool = False  # for a check of the rule that the editor will hold on its next run
    submitted: Rule | None = None
    job: Job[Rules] | None = None
    next_page: str | None = None  # set in a callback: each new list reruns, which can lose a click

    @classmethod
    def current(cls, workspace: Workspace, study: StudyData) -> "RuleState":
        def opened() -> RuleState:
            work, state = workspace.carried, cls(workspace, study)
            if work.rules is not None:
                key = study.key, work.limits, work.options.within
                state.job = workspace.jobs.give("rules", key, work.rules)
            if (before := workspace.remembered("rule state")) is not None:
                state._go_on_from(before)
            return state

        return workspace.memo("rule state", study, opened)

    def _go_on_from(self, before: "RuleState") -> None:
        """Put the rule that was last checked into the editor, if this forest has its features."""
        if (rule := before.submitted or before.draft) is None:
            return
        old, new = before.study, self.study
        own = renamed_rule(rule, old.forest.classes, old.own_classes or old.forest.classes)
        if (moved := moved_rule(own, new)) is not None:
            shown = new.forest.classes
            self.draft = renamed_rule(moved, new.own_classes or shown, shown)
            self.pane = before.pane

    @property
    def limits(self) -> RuleLimits:
        return self.workspace.limits

    @property
    def added(self) -> tuple[Rule, ...]:
        """The visitor's proven rules, which join the list."""
        return self.workspace.own_rules

    @property
    def key(self) -> tuple[object, ...]:
        """Everything that the search depends on."""
        return self.study.key, self.limits, self.workspace.options.within

    @property
    def region(self) -> Region:
        """The region that is set on the Compare page, which the trees use too."""
        return self.study.forest.within(dict(self.workspace.options.within))[1]

    @property
    def data(self) -> pd.DataFrame | None:
        """The training rows as a table, or else the test rows."""
        study = self.study
        return self.workspace.memo(
            "rule data", study, lambda: study.frame(study.train or study.test)
        )

    def search(self) -> Listing | None:
        """The rules so far, with their progress or what ended it. Starts the search if need be."""
        if (page := self.next_page) is not None:
            self.next_page = None
            st.switch_page(f"pages/{page}.py")
        study, within = self.study, self.workspace.options.within
        if study.train is None:
            if self.job is not None and self.job.key == self.key:  # they came with the study
                return self.listing
            st.info(
                "Rules are chosen for the rows that they cover. Add training rows under Forest."
            )
            return None
        options = asdict(self.limits) | {"within": dict(within)}
        self.job = self.workspace.jobs.run(
            "rules", self.key, find_rules, study.forest, self.data, **options
        )
        with st.container(key="rules-progress"):
            show_job(self.job, "Searching", key="rules")
        return self.listing

    @property
    def searching(self) -> bool:
        return self.job is not None and self.job.active

    @property
    def listing(self) -> Listing | None:
        """What the last search has found so far. It starts none."""
        if (job := self.job) is None:
            return None
        interim = job.interim  # read first: the job may end between the two
        if (found := interim if job.value is None else job.value) is None:
            return None
        key = self.study, found, job.stopped_by, self.added
        return self.workspace.memo("rule listing", key, lambda: self._listed(found, key[2]))

    def set_limit(self, name: str, value: float | None) -> None:
        self.workspace.limits = replace(self.limits, **{name: value})  # type: ignore[arg-type]

    def choose(self, rule: Rule) -> None:
        self.chosen, self.pane = rule, "Rows"

    def open(self, rule: Rule) -> None:
        """Choose a rule from another page, and go to the Rules page."""
        self.choose(rule)
        self.next_page = "rules"

    def edit(self, rule: Rule) -> None:
        self.draft, self.n_drafts, self.pane = rule, self.n_drafts + 1, "Your own rule"

    def ask(self) -> None:
        self.asked = True

    def add(self, rule: Rule) -> None:
        self.workspace.own_rules += (rule,)

    def remove(self, rule: Rule) -> None:
        self.workspace.own_rules = tuple(each for each in self.added if each != rule)
        if self.job is not None and self.job.value is not None and rule in self.job.value:
            self.job.forget()  # a list that was saved or renamed holds the visitor's rules too

    def _listed(self, rules: Rules, stopped: StopReason | None) -> Listing:
        if self.study.train is None:
            return listing_of(self.study, rules)
        own = (replace(r, region=Region(rules.domain, r.region.spans)) for r in self.added)
        if more := tuple(r for r in own if r.region.lies_in(rules.region) and r not in rules):
            rules = extended(rules, more, self.study.train.X)
        return listing_of(self.study, replace(rules, stopped=stopped or rules.stopped))
