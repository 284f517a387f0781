"""What one visitor is working on. It outlasts page changes and reloads."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from bornagain.questions.comparison import Comparison
from bornagain.runtime.files import read_bytes
from bornagain.study.options import Options
from bornagain.study.saved.checking import Recheck
from bornagain.study.saved.file import SavedSource
from bornagain.study.sources import SampleSource, Source
from bornagain.study.study import Study
from bornagain.study.uploads import Upload
from bornagain.study.work import Work
from bornagain.ui.ending import EndOfPage
from bornagain.ui.jobs.host import host
from bornagain.ui.jobs.job import Job, Value
from bornagain.ui.jobs.scheduler import Jobs, shared_scheduler
from bornagain.ui.panels import Panel, Request, Role, convert_study, prune, what_stopped
from bornagain.ui.progress import show_job
from bornagain.ui.region_widgets import fill_region_editor
from bornagain.ui.returning import current_visit, leave_token

READING = "read "  # starts the name of each job that reads an upload
STUDY_SLOT = "saved study"
TREE_SLOTS = ("main", "resized", "heuristic")


@dataclass
class Opened:
    """A study file as it was read, whether its check was `asked` for, and what that found."""

    work: Work
    asked: bool = False
    checks: list[Recheck] | None = None

    @property
    def holds(self) -> bool:
        return self.checks is not None and all(each.holds for each in self.checks)


class Workspace:
    """`source` is None while the visitor has chosen to upload, and has not done so yet.

    `shown` is the study on the page that is being drawn.
    """

    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.source: Source | SavedSource | None = SampleSource()
        self.options = Options(time_limit=min(Options.time_limit, host().time_limit))
        self.uploads: dict[str, Upload] = {}
        self.n_uploads = Counter[str]()  # by slot
        self._study: Study | None = None
        self.domain_key = ""  # changes when the features do, and the region is then let go
        self._memos: dict[str, tuple[Any, Any]] = {}
        self._built: Study | Work | None = None
        self._carried: Work | None = None
        self.opened: Opened | None = None
        self.shown: Study | None = None
        if path := host().study:
            self.uploads[STUDY_SLOT] = Upload(Path(path).name, read_bytes(path))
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

    def study(self) -> Study:
        """The current forest and rows. Until they are ready, shows why not and ends the page."""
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
            self._open(built) if isinstance(built, Work) else self._change_to(built)
            self._built = built
        self.shown = self.carried.study
        return self.shown

    @property
    def carried(self) -> Work:
        """The current study, with the results that it came with."""
        assert self._carried is not None
        return self._carried

    def take(self, work: Work) -> None:
        """Go on from results that were opened, or that were found under other class names."""
        self._carried, self._study, self.options = work, work.study, work.options
        self.jobs.take_back()
        for slot, request, result in work.trees:
            self.jobs.give(slot, (work.study.key, request), result)

    def _open(self, work: Work) -> None:
        work = work.limited(host().time_limit)
        self.take(replace(work, study=replace(work.study)))  # a new object gets new desks
        self.opened, self.domain_key = Opened(work), uuid.uuid4().hex
        scope = f"region:{self.domain_key}"
        fill_region_editor(scope, work.study.forest.domain, work.options.within)

    def _change_to(self, study: Study) -> None:
        """The region and the class names stay for as long as the features and the classes do."""
        work, before = Work(study, self.options), self._study
        if before is None or _columns(before) != _columns(study):
            work = replace(work, options=replace(self.options, within=()))
            self.domain_key = study.key
        elif before.own_classes == study.forest.classes:
            work = work.renamed(before.forest.classes)
        self.opened = None
        self.take(work)

    def panels(self) -> dict[Role, Panel]:
        """The three trees of the study that `study()` last returned, started if need be."""
        study = self._study
        assert study is not None
        main, heuristic = self._main_panel(study), self._heuristic_panel(study)
        source = main if self.options.prune == "main" else heuristic
        # Only the tree is remembered: whether it is final changes while the tree stays the same.
        inputs = study, source.tree, source.request.within
        tree, why_not = self.memo("pruned", inputs, partial(prune, *inputs))
        pruned = Panel("pruned", source.request, source.job, tree, None, why_not, source.interim)
        return {"main": main, "pruned": pruned, "heuristic": heuristic}

    def comparison(self, panels: dict[Role, Panel]) -> Comparison:
        """The figures of the forest and of the trees that are ready."""
        study, within = self._study, self.options.within
        assert study is not None
        trees = {panel.title: panel.tree for panel in panels.values() if panel.tree is not None}
        seconds = {panel.title: panel.result.seconds for panel in panels.values() if panel.result}
        region = study.forest.within(dict(within))[1]
        compare = partial(study.compare, trees, region, seconds)
        return self.memo("comparison", (study, trees, within), compare)

    def memo(self, name: str, key: object, make: Callable[[], Value]) -> Value:
        """The result of quick work on the page, kept for as long as `key` stays equal."""
        memo = self._memos.get(name)
        if memo is None or memo[0] != key:
            memo = self._memos[name] = key, make()
        return memo[1]

    def remove_upload(self, slot: str) -> None:
        """Let go of a file, and of everything that may have been made from it."""
        self.uploads.pop(slot, None)
        self.source = self._study = self._built = self._carried = self.opened = self.shown = None
        self._memos.clear()
        self.jobs.clear()

    def stop_converting(self, but: str = "") -> None:
        """Give up the work on a forest that is being replaced. Files go on being read."""
        for name in self.jobs.active():
            if name != but and not name.startswith(READING):
                self.jobs.drop(name)

    def _main_panel(self, study: Study) -> Panel:
        options = self.options
        request = Request("auto", options.objective, options.time_limit, options.within)
        panel = self._converted("main", "main", study, request)
        if not panel.approximate or options.max_leaves == request.max_leaves:
            self.jobs.drop("resized")
            return panel
        # Another size of approximate tree does not repeat the search for an identical one.
        resized = replace(request, method="approximate", max_leaves=options.max_leaves)
        other = self._converted("resized", "main", study, resized)
        if other.result is None or other.interim or panel.result is None:
            # A page follows one job for each tree, so that must be one that has not ended.
            return panel if panel.interim and not other.job.active else other
        stopped = panel.result.stopped or what_stopped(other.job, other.result)
        result = replace(other.result, stopped=stopped)
        return replace(panel, request=resized, tree=result.tree, result=result, resizing=other.job)

    def _heuristic_panel(self, study: Study) -> Panel:
        options = self.options
        # The paper's heuristic has no objective, so it is not run again for another.
        objective = Options.objective if options.heuristic == "sampling" else options.objective
        request = Request(options.heuristic, objective, options.time_limit, options.within)
        return self._converted("heuristic", "heuristic", study, request)

    def _converted(self, name: str, role: Role, study: Study, request: Request) -> Panel:
        job = self.jobs.run(name, (study.key, request), convert_study, study, request)
        interim = job.interim  # read first: the job may end between the two
        result = job.value or interim
        tree = None if result is None else result.tree
        return Panel(role, request, job, tree, result, interim=bool(result) and result is interim)


def _columns(study: Study) -> list[tuple[str, tuple[object, ...]]]:
    return [(feature.name, feature.categories) for feature in study.forest.domain.features]
