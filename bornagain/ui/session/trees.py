"""Which trees a visitor's forest gets, and the jobs that make them.

A forest with an identical tree gets that one, a pruned one and a heuristic one. Any other gets a
small tree from the size curve, a tree that is identical on the training rows, and the exact tree
of a region round the current case.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.conversion.around import limits_of
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.text import summarise
from bornagain.study.calls import curve_of_study
from bornagain.study.contents import Converted, Options, Request, Role, WithinItems
from bornagain.study.data import StudyData
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.jobs.scheduler import Jobs
from bornagain.ui.session.panels import (
    OUTSIDE_REGION,
    REGION_NEEDS_ROWS,
    Panel,
    convert_around,
    convert_study,
    prune,
    what_stopped,
    why_no_pruning,
)

TREE_SLOTS = ("main", "heuristic", "pruned")
CURVE, SMALL_SLOT = "size curve", "resized"
_AT_A_GLANCE = 64  # leaves; if even the pruned tree has more, a small tree is offered as well
_LEAST_SECONDS = 60  # for work that ends by itself, however brief the search for an identical tree
_REGION_SECONDS = 15


@dataclass(eq=False)
class Trees:
    """The trees of one study. `memo` is the workspace's.

    `saved` holds a file's small trees that are not on its curve, by region and chosen size.
    `anchor` is the encoded row that the region was chosen round.
    """

    study: StudyData
    jobs: Jobs
    memo: Callable[[str, object, Callable[[], Any]], Any]
    saved: dict[tuple[WithinItems, int | None], Converted] = field(default_factory=dict)
    anchor: np.ndarray | None = None
    _last: dict[Role, Panel] = field(default_factory=dict)

    def take(self, trees: tuple[Converted, ...], curve: SizeCurve | None, options: Options) -> None:
        """Go on from results that were found earlier."""
        for each in trees:
            slot, request, result = each
            if slot in TREE_SLOTS:
                self.jobs.give(slot, (self.study.key, request), result)
            # Earlier releases had no curve, and showed the main tree if it had the chosen size.
            as_main = curve is None and (slot, request.max_leaves) == ("main", options.max_leaves)
            chosen = slot == SMALL_SLOT or as_main
            if chosen and result.method == "approximate" and not _is_on(curve, result):
                self.saved[request.within, options.max_leaves] = each
        if curve is not None:
            self.jobs.give(CURVE, self._curve_key(options), curve)

    def first_panels(self, options: Options) -> dict[Role, Panel]:
        """The trees that the Forest page offers, started if need be."""
        request = Request("auto", options.objective, options.time_limit, options.within)
        main = self._converted("main", request)
        panels: dict[Role, Panel] = {"main": main}
        if main.approximate:
            self.jobs.drop("heuristic")
            panels["main"] = self._small(main, options)
        else:
            self.jobs.drop("pruned")
            self.jobs.drop("region")
            panels["pruned"] = pruned = self._pruned(main, options)
            if pruned.tree is not None and pruned.tree.n_leaves > _AT_A_GLANCE:
                panels["small"] = self._small(main, options)
            elif main.final:
                self.jobs.drop(CURVE)
        self._last = panels
        return panels

    def panels(self, options: Options, case: np.ndarray | None) -> dict[Role, Panel]:
        """All trees, started if need be. That of a region needs a `case`, now or earlier."""
        panels = self.first_panels(options)
        if not panels["main"].approximate:
            panels["heuristic"] = self._heuristic(options)
            if "small" in panels:
                panels["small"] = panels.pop("small")
            return panels
        panels["pruned"] = self._grown(options)
        if (row := self.anchor if case is None else case) is not None:
            panels["region"] = self._around(row, options)
        return panels

    def shown(self) -> dict[str, Panel]:
        """The trees on the last page that drew any, by title, with the leading one first."""
        panels = [self._last[leading_role(self._last)], *self._last.values()] if self._last else []
        return {panel.title: panel for panel in panels if panel.tree is not None}

    def finished(self, options: Options) -> tuple[Converted, ...]:
        """What a study file keeps. It starts no search, and leaves out those that go on."""
        trees = [
            Converted(slot, job.key[1], replace(job.value, stopped=what_stopped(job, job.value)))
            for slot in TREE_SLOTS
            for job in self.jobs.finished(slot)
            if job.key[0] == self.study.key and job.value is not None
        ]
        if (small := self._chosen_size(options)) is not None and small.slot == SMALL_SLOT:
            trees.append(small)
        return tuple(trees)

    def curve(self, options: Options) -> SizeCurve | None:
        """The size curve, if it is finished. This does not start it."""
        key = self._curve_key(options)
        return next((job.value for job in self.jobs.finished(CURVE) if job.key == key), None)

    def _curve_key(self, options: Options) -> tuple[object, ...]:
        return self.study.key, options.within, _ample_seconds(options)

    def _chosen_size(self, options: Options) -> Converted | None:
        if (saved := self.saved.get((options.within, options.max_leaves))) is not None:
            return saved
        if (curve := self.curve(options)) is None:
            return None
        result = curve.result(options.max_leaves)
        limits = _ample_seconds(options), options.within, result.tree.n_leaves
        return Converted(SMALL_SLOT, Request("approximate", Options.objective, *limits), result)

    def _small(self, main: Panel, options: Options) -> Panel:
        """The tree of the chosen size. An approximate `main` stands in until there is one."""
        job = None
        if self.study.train is not None or self.curve(options):  # a file may lack its rows
            arguments = self.study, options.within, _ample_seconds(options)
            job = self.jobs.run(CURVE, self._curve_key(options), curve_of_study, *arguments)
        chosen, stand_in = self._chosen_size(options), main.approximate
        if chosen is None:
            empty = Panel("small", main.request, job or main.job)
            return replace(main if stand_in else empty, curve_job=job, awaits_curve=True)
        _, request, result = chosen
        panel = Panel("small", request, job or main.job, result.tree, result, curve_job=job)
        panel = replace(panel, from_curve=(options.within, options.max_leaves) not in self.saved)
        if not stand_in or main.result is None:
            return panel
        # The result still has to say why there is no identical tree.
        result = replace(result, attempts=main.result.attempts, stopped=main.result.stopped)
        result = replace(result, summary=summarise(result))
        return replace(panel, role="main", job=main.job, result=result, interim=main.interim)

    def _pruned(self, main: Panel, options: Options) -> Panel:
        source = main if options.prune == "main" else self._heuristic(options)
        # Only the tree is remembered: whether it is final changes while the tree stays the same.
        inputs = self.study, source.tree, source.request.within
        tree, why_not = self.memo("pruned", inputs, partial(prune, *inputs))
        return Panel("pruned", source.request, source.job, tree, None, why_not, source.interim)

    def _heuristic(self, options: Options) -> Panel:
        # The paper's heuristic has no objective, so it is not run again for another.
        objective = Options.objective if options.heuristic == "sampling" else options.objective
        request = Request(options.heuristic, objective, options.time_limit, options.within)
        return self._converted("heuristic", request)

    def _grown(self, options: Options) -> Panel:
        """The pruned tree of a forest that has no identical one to prune."""
        request = Request("pruned", Options.objective, _ample_seconds(options), options.within)
        saved = any(job.key == (self.study.key, request) for job in self.jobs.finished("pruned"))
        if not saved and (why_not := why_no_pruning(self.study, options.within)):
            return Panel("pruned", request, Job(None, state="failed"), why_not=why_not)
        return self._converted("pruned", request)

    def _around(self, row: np.ndarray, options: Options) -> Panel:
        """The region stays while the case moves within it, as it does at a click on a leaf."""
        seconds = min(_REGION_SECONDS, host().time_limit)
        request = Request("exact", "leaves", seconds, options.within)
        outer = self.study.forest.within(dict(options.within))[1]
        why_not = None if outer.contains(row[None])[0] else OUTSIDE_REGION
        why_not = REGION_NEEDS_ROWS if self.study.train is None else why_not
        if why_not is not None:
            self.jobs.drop("region")
            return Panel("region", request, Job(None, state="failed"), why_not=why_not)

        def key(anchor: np.ndarray) -> tuple[object, ...]:
            return self.study.key, options.within, anchor.tobytes()

        if self.anchor is None or not any(
            job.key == key(self.anchor) and job.value and _holds(job.value, row)
            for job in self.jobs.finished("region")
        ):
            self.anchor = row.copy()
        arguments = self.study, self.anchor, options.within, seconds
        job = self.jobs.run("region", key(self.anchor), convert_around, *arguments)
        if (result := job.value) is None:
            return Panel("region", request, job)
        request = replace(request, within=tuple(limits_of(result.tree.region).items()))
        return Panel("region", request, job, result.tree, result)

    def _converted(self, role: Role, request: Request) -> Panel:
        job = self.jobs.run(role, (self.study.key, request), convert_study, self.study, request)
        interim = job.interim  # read first: the job may end between the two
        result = job.value or interim
        tree = None if result is None else result.tree
        return Panel(role, request, job, tree, result, interim=bool(result) and result is interim)


def default_options() -> Options:
    return Options(time_limit=min(Options.time_limit, host().time_limit))


def leading_role(panels: dict[Role, Panel]) -> Role:
    """The tree to show first. An identical one that is too large to read gives way to another."""
    others: tuple[Role, ...] = ("small", "pruned") if panels["main"].too_large else ()
    return next((role for role in others if role in panels and panels[role].tree), "main")


def _ample_seconds(options: Options) -> float:
    return min(max(_LEAST_SECONDS, options.time_limit), host().time_limit)


def _is_on(curve: SizeCurve | None, result: Result) -> bool:
    if curve is None:
        return False
    ours, theirs = result.tree.nodes, curve.tree(result.tree.n_leaves).nodes
    return np.array_equal(ours.threshold, theirs.threshold, equal_nan=True)


def _holds(result: Result, row: np.ndarray) -> bool:
    spans = result.tree.region.spans
    return all(span.contains(row[[index]])[0] for index, span in enumerate(spans))
