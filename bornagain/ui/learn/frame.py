"""The frame around every slide: the steps, the example, the headline and the citation."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from bornagain.lesson.examples import PRESETS, example
from bornagain.ui.learn.place import OUTLINE, LessonPosition, new_example
from bornagain.ui.learn.slide import asset, controlled, controls

CITATION = (
    "After Thibaut Vidal and Maximilian Schiffer, *Born-Again Tree Ensembles*, ICML 2020 "
    "([arXiv:2003.11132](https://arxiv.org/abs/2003.11132)). Every figure is computed live."
)
_OBJECTIVES_STEP = 5
_PROJECTOR = 720
_AROUND_FIGURE = 296  # pixels of the window that the frame, the lead and the controls take
_FIGURE = range(300, 900)

_measure = st.components.v2.component("bornagain_measure", js=asset("measure.js"))
_keys = st.components.v2.component("bornagain_keys", js=asset("keys.js"))


def figure_height() -> int:
    """Style the page as a slide, and return the room that the window leaves for a figure."""
    st.html(f"<style>{asset('page.css')}</style>")
    window = st.session_state.get("measure", {}).get("window")
    known = int(window) if isinstance(window, int | float) else _PROJECTOR
    _measure(key="measure", data={"known": known}, on_window_change=lambda: None)
    return min(max(known - _AROUND_FIGURE, _FIGURE.start), _FIGURE.stop)


def show_navigation(place: LessonPosition) -> None:
    _keys(key="keys")
    steps = {step: f"{step} {name}" for step, (name, _) in OUTLINE.items()}
    titles = {name: title for name, (title, _) in PRESETS.items()}
    titles[place.example.name] = place.example.title
    with controls():
        _choice("Step", steps, place.step, lambda step: replace(place, step=step, part=1))
        st.space("stretch")
        _choice(
            "Example",
            titles,
            place.example.name,
            lambda name: replace(place, example=example(name) or place.example),
            menu=True,
        )
        st.button(
            "New example",
            icon=":material/casino:",
            on_click=new_example,
            args=(place.step == _OBJECTIVES_STEP,),
        )


def show_headline(place: LessonPosition, headline: str) -> None:
    parts = dict(enumerate(OUTLINE[place.step][1], 1))
    with st.container(horizontal=True, vertical_alignment="center", key="headline"):
        st.header(headline, anchor=False)
        if len(parts) > 1:
            _choice(
                f"Part of step {place.step}", parts, place.part, lambda n: replace(place, part=n)
            )
        for label, offset, shortcut in (("Previous", -1, "PageUp"), ("Next", 1, "PageDown")):
            target = place.neighbour(offset)
            st.button(
                label,
                key=f"learn-{label.lower()}",
                on_click=_go,
                args=(target,),
                disabled=target == place,
                shortcut=shortcut,
            )


def _choice(
    label: str,
    options: Mapping[Any, str],
    chosen: object,
    target: Callable[[Any], LessonPosition],
    menu: bool = False,
) -> None:
    """A widget that shows a part of the URL, and changes it."""
    shared = controlled(label, chosen, lambda choice: target(choice).go())
    shared["format_func"] = options.get
    if menu:
        st.selectbox(label, list(options), width=170, **shared)
    else:
        st.segmented_control(label, list(options), required=True, **shared)


def _go(place: LessonPosition) -> None:
    place.go()
