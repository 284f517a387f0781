"""Where the visitor is in the lesson. The URL holds it, so that a link opens the same view."""

import random
from dataclasses import dataclass, replace

import streamlit as st

from bornagain.lesson.examples import DEFAULT, N_SEEDS, Example, example, find_example
from bornagain.ui.learn.player import pause

# Each step's name, and the names of its parts. Links hold their numbers.
OUTLINE = {
    1: ("Votes", ("Each tree", "The vote")),
    2: ("Cells", ("The grid", "Its growth")),
    3: ("Search", ("The program",)),
    4: ("Your turn", ("The game",)),
    5: ("Objectives", ("Two trees",)),
    6: ("Pruning", ("Before", "After")),
    7: ("Heuristic", ("Sampling", "NP-hard", "Effort")),
    8: ("Rules", ("A short list", "The proof")),
}
SLIDES = [(step, n + 1) for step, (_, parts) in OUTLINE.items() for n in range(len(parts))]


@dataclass(frozen=True)
class LessonPosition:
    step: int
    part: int
    example: Example

    @classmethod
    def current(cls) -> "LessonPosition":
        """The place in the URL, corrected where it names none. A bare URL resumes the lesson."""
        if not st.query_params and "learn-place" in st.session_state:
            return st.session_state["learn-place"].go()
        step = _number("step", len(OUTLINE))
        shown = example(st.query_params.get("example", DEFAULT))
        if shown is None:
            st.toast("This link names no example, so here is the first one.")
            shown = example(DEFAULT)
        assert shown is not None
        return cls(step, _number("part", len(OUTLINE[step][1])), shown).go()

    def go(self) -> "LessonPosition":
        query = {"step": str(self.step), "example": self.example.name}
        query |= {"part": str(self.part)} if self.part > 1 else {}
        if st.query_params.to_dict() != query:
            pause()
            st.query_params.from_dict(query)
        st.session_state["learn-place"] = self
        return self

    def neighbour(self, offset: int) -> "LessonPosition":
        """The slide before or after this one, or this one at either end."""
        at = min(max(SLIDES.index((self.step, self.part)) + offset, 0), len(SLIDES) - 1)
        return LessonPosition(*SLIDES[at], self.example)


def new_example(disagreeing: bool) -> None:
    found = find_example(random.randrange(N_SEEDS), disagreeing=disagreeing)
    replace(LessonPosition.current(), example=found).go()


def _number(name: str, most: int) -> int:
    return {str(number): number for number in range(1, most + 1)}.get(
        st.query_params.get(name, ""), 1
    )
