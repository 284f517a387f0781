"""Random sequences of actions end at rest, and with what a fresh visit shows.

BORNAGAIN_TEST_SEQUENCES says how many to play. Sequence n always has the seed n.
"""

import inspect
import os
import random
from dataclasses import replace

import pytest
import streamlit as st

from bornagain.model.fingerprint import fingerprint
from bornagain.questions.rules.api import find_rules
from bornagain.runtime.errors import BornAgainError
from bornagain.study.calls import curve_of_study
from bornagain.ui import shell
from bornagain.ui.session import returning, workspace
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.panels import convert_around, convert_study
from tests.ui.visitor import Visitor

N_SEQUENCES = int(os.environ.get("BORNAGAIN_TEST_SEQUENCES", 4))
N_ACTIONS = 16
LARGE = 12  # a forest of so many trees counts as too large for an identical tree
PAGES = ("forest", "compare", "compare", "rules", "audit")
SETTINGS = {
    "Number of trees": ("forest", [3, LARGE, LARGE + 1]),
    "Features": ("forest", [["island", "bill length (mm)"], ["island", "flipper length (mm)"]]),
    "What is smallest?": ("compare", ["depth", "leaves"]),
    "Heuristic": ("compare", ["sampling", "heuristic"]),
    "Tree to prune": ("compare", ["main", "heuristic"]),
    "Time limit for each": ("compare", [20, 30]),
    "View": ("compare", ["all", "main", "pruned"]),
    "Maximum number of rules": ("rules", [2, 10]),
}
AGAIN = ("Search again", "Try again")
_RESULTS = {}  # by what they are computed from, which is not the key that the app gives them


class SteppedScheduler:
    """Does the real work, but moves a job on only when told to, so that a seed fixes the order."""

    def __init__(self):
        self.jobs = []

    def submit(self, _visitor, job):
        self.jobs.append(job)

    def active(self):
        for job in self.jobs:
            if job.cancelled_at is not None:
                job.stop("cancelled", job.interim)
        self.jobs = [job for job in self.jobs if job.active]
        return self.jobs

    def step(self, job):
        """A job starts, a conversion with an interim tree, and at the next step it ends."""
        if job.state == "queued":
            job.state = "running"
            if job.call.func is convert_study and job.call.args[1].method == "auto":
                study, request = job.call.args
                job.interim = _converted(
                    study, replace(request, method="approximate", max_leaves=3)
                )
            return
        try:
            job.end("done", _value(job.call))
        except BornAgainError as error:
            job.end("failed", error=str(error))


def _value(call):
    """A search that has a time limit is run only once, since a second could end elsewhere."""
    if call.func is convert_study:
        return _converted(*call.args)
    if call.func in (curve_of_study, convert_around):
        forest, settings = call.args[0].forest, repr(call.args[1:])
    elif call.func is find_rules:
        forest, settings = call.args[0], repr(call.keywords)
    else:
        return _call(call)
    key = fingerprint(forest), forest.domain.names, call.func, settings
    if key not in _RESULTS:
        _RESULTS[key] = _call(call)
    return _RESULTS[key]


def _call(function, *arguments):
    offered = {"progress": lambda _: None, "cancel": lambda: False, "memory_limit": 2e8}
    wanted = inspect.signature(function).parameters
    return function(*arguments, **{name: offered[name] for name in offered if name in wanted})


def _converted(study, request):
    key = fingerprint(study.forest), study.forest.domain.names, request
    if key not in _RESULTS:
        if request.method == "auto" and study.forest.n_trees >= LARGE:
            approximate = _converted(study, replace(request, method="approximate"))
            _RESULTS[key] = replace(approximate, stopped="time")
        else:
            _RESULTS[key] = _call(convert_study, study, request)
    return replace(_RESULTS[key])


class Player:
    """A tab. Like a browser, it redraws by itself only while the page is watching a job."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.scheduler, self.page = monkeypatch, SteppedScheduler(), "forest"
        self.n_reruns, rerun = 0, st.rerun

        def counted_rerun():
            self.n_reruns += 1
            assert self.n_reruns < 20, "The page reruns without end"
            rerun()

        monkeypatch.setattr(st, "rerun", counted_rerun)
        monkeypatch.setattr(shell, "shared_scheduler", lambda: self.scheduler)
        monkeypatch.setattr(workspace, "shared_scheduler", lambda: self.scheduler)
        monkeypatch.setattr(Job, "wait", lambda job, _=None: job not in self.scheduler.active())
        self.visitor = Visitor(self.page, {})
        self.draw()

    def draw(self):
        self.n_reruns = 0
        self.visitor.run(wait=False)

    @property
    def watching(self):
        return bool(self.visitor.app._fragment_storage._fragments)

    def go(self, page):
        self.page = page
        self.visitor.app.switch_page(f"pages/{page}.py")
        self.draw()

    def reload(self):
        token = self.visitor.app.session_state["visit"].token
        former = returning._store().take(token, same_tab=True), token
        with self.monkeypatch.context() as patch:
            patch.setattr(returning, "_former_visit", lambda: former)
            self.visitor = Visitor(self.page, {})
            self.draw()

    def set(self, label, value):
        if self.page != SETTINGS[label][0]:
            self.go(SETTINGS[label][0])
        while self.page != "forest" and self.visitor.workspace.shown is None:
            if self.buttons(*AGAIN):  # the training was cancelled
                self.press(self.buttons(*AGAIN)[0])
            self.advance(self.scheduler.active())
        self.visitor.widget(label).set_value(value)
        self.draw()

    def choose_size(self, dice):
        """Returns the size that the slider was moved to, if the page has one."""
        for slider in self.visitor.app.select_slider:
            if slider.label.startswith("Leaves"):
                size = dice.choice([int(s) for s in slider.options if int(s) != slider.value])
                slider.set_value(size)
                self.draw()
                return size
        return None

    def buttons(self, *labels):
        return [button for button in self.visitor.app.button if button.label in labels]

    def press(self, button):
        button.click()
        self.draw()

    def advance(self, jobs):
        for job in list(jobs):
            self.scheduler.step(job)
        if self.watching:
            self.draw()

    def rest(self):
        for _ in range(20):
            if not (self.watching or self.scheduler.active()):
                return
            for job in list(self.scheduler.active()):
                self.scheduler.step(job)
            self.advance(self.scheduler.active())
        raise AssertionError("The page does not come to rest")

    def undo_cancels(self):
        """What Cancel cut short stays so until it is asked for again."""
        for _ in range(3):
            for place in reversed(range(len(self.buttons(*AGAIN)))):
                if "cancel" in self.visitor.text.lower() and place < len(self.buttons(*AGAIN)):
                    self.press(self.buttons(*AGAIN)[place])
                    self.rest()

    def shown(self):
        app = self.visitor.app
        tables = [table.value.to_dict() for table in app.table]
        labels = [button.label for button in app.button]
        return self.visitor.text.splitlines(), self.visitor.metrics, tables, labels


def play(player, dice):
    """Returns the settings that the actions have left."""
    settings = {"Number of trees": dice.choice(SETTINGS["Number of trees"][1])}
    for label, value in settings.items():
        player.set(label, value)
    actions = (
        ["set"] * 3 + ["work"] * 3 + ["again"] * 2 + ["cancel"] * 2 + ["rest", "page", "reload"]
    ) + (["size"] * 2)
    for action in dice.choices(actions, k=N_ACTIONS):
        buttons = player.buttons("Cancel") if action == "cancel" else player.buttons(*AGAIN)
        print(player.page, action)  # shown if the test fails
        if action == "set":
            label = dice.choice(list(SETTINGS))
            settings[label] = dice.choice(SETTINGS[label][1])
            print(" ", label, settings[label])
            player.set(label, settings[label])
        elif action == "work":
            player.advance(job for job in player.scheduler.active() if dice.random() < 0.7)
        elif action == "size":
            settings["size"] = player.choose_size(dice) or settings.get("size")
        elif action == "rest":
            player.rest()
        elif action == "page":
            player.go(dice.choice(PAGES))
        elif action == "reload":
            player.reload()
        elif buttons:
            was_active = list(player.scheduler.active())
            player.press(dice.choice(buttons))
            assert action != "cancel" or any(job.stopped_by for job in was_active)
    return settings


@pytest.mark.parametrize("seed", range(N_SEQUENCES))
def test_any_sequence_ends_at_rest_with_what_a_fresh_visit_shows(seed):
    with pytest.MonkeyPatch.context() as monkeypatch:
        player = Player(monkeypatch)
        settings = play(player, random.Random(seed))
        player.rest()
        player.undo_cancels()
    with pytest.MonkeyPatch.context() as monkeypatch:
        fresh = Player(monkeypatch)
        for label in filter(settings.__contains__, SETTINGS):
            fresh.set(label, settings[label])
        fresh.visitor.workspace.set_option("max_leaves", settings.get("size"))
        fresh.go(player.page)
        fresh.rest()
    for played, expected in zip(player.shown(), fresh.shown(), strict=True):
        assert played == expected


@pytest.mark.parametrize("page", ["compare", "forest"])
def test_searching_again_for_a_resized_tree_comes_to_rest(monkeypatch, page):
    player = Player(monkeypatch)
    player.set("Number of trees", LARGE)
    player.go(page)
    player.rest()
    assert player.choose_size(random.Random(0))
    player.rest()
    before = player.shown()
    player.press(player.buttons("Search again")[0])
    player.advance(player.scheduler.active())
    assert player.visitor.panels["main"].interim
    player.rest()
    assert player.shown() == before
