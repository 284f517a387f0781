"""Whatever a release offered is still offered. `test_stored.py` reads every attribute."""

import pytest
import streamlit as st

import bornagain
from bornagain.runtime.files import APP_FOLDER
from bornagain.ui import shell
from tests.compatibility import surface
from tests.compatibility.recorded import RELEASES, offered

POSITIONAL = "POSITIONAL_OR_KEYWORD"


@pytest.fixture(params=RELEASES)
def released(request):
    return offered(request.param)


def test_every_name_can_be_imported(released):
    imported = {}
    exec("from bornagain import *", imported)
    assert set(released["names"]) <= imported.keys()
    assert issubclass(bornagain.BornAgainError, ValueError)


def test_arguments_are_only_added(released):
    today = surface.signatures()
    for call, parameters in released["signatures"].items():
        now = {name: (at, kind, default) for at, (name, kind, default) in enumerate(today[call])}
        for place, (name, kind, default) in enumerate(parameters):
            at, kind_now, default_now = now.pop(name)
            assert (at, kind_now) == (place, kind) or kind != POSITIONAL, (call, name)
            assert kind_now in (kind, POSITIONAL) and default in (None, default_now), (call, name)
        for name, (_, kind, default) in now.items():
            assert default is not None or kind.startswith("VAR"), f"{call} now requires {name}"


def test_every_command_and_flag_is_still_taken(released):
    today = surface.commands()
    for command, arguments in released["commands"].items():
        for name, then in arguments.items():
            now, where = today[command].pop(name), (command, name)
            takes_more = then["values"] is None and now["values"] in ("?", "+", "*")
            assert now["values"] == then["values"] or takes_more, where
            if now["choices"]:
                assert then["choices"] and set(now["choices"]) >= set(then["choices"]), where
            assert now["required"] <= then["required"] and now["repeats"] >= then["repeats"], where
        assert not [name for name, added in today[command].items() if added["required"]], command


def test_every_page_keeps_its_route(released, monkeypatch):
    monkeypatch.setattr(st, "Page", lambda script, url_path, **_: (url_path, script))
    monkeypatch.setattr(st, "navigation", lambda pages, **_: dict(pages))
    scripts = shell._navigate(APP_FOLDER)
    assert all(scripts[route].is_file() for route in released["pages"])
