"""Back, forward and play, through a list of steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import streamlit as st

from bornagain.ui.learn.slide import Slide, controlled, controls

_SECONDS_PER_STEP = {"Slow": 2.5, "Fast": 0.6}
_PLAYING = "learn-playing"


def pause() -> None:
    st.session_state[_PLAYING] = None


@dataclass(frozen=True)
class Player:
    """The position among `n_steps` steps. It starts again whenever `run` names other steps."""

    slide: Slide
    name: str
    run: object
    n_steps: int

    @property
    def position(self) -> int:
        run, position = self.slide.recall(self.name, (None, 0))
        return position if run == self.run else 0

    @property
    def playing(self) -> bool:
        return st.session_state.get(_PLAYING) == self._identity

    @property
    def _identity(self) -> object:
        return self.name, self.slide.example.name, self.run

    @property
    def _timer(self) -> float | None:
        speed = st.session_state.get("learn-speed") or "Slow"
        return _SECONDS_PER_STEP[speed] if self.playing else None

    def play(self, show: Callable[[int], None]) -> None:
        """Call `show` with the position, and again on a timer while playing."""
        if not self.playing:
            pause()  # otherwise steps that were left playing would go on when shown again
        timer = self._timer
        advance = False  # the run that starts the timer shows the step that it starts from

        @st.fragment(run_every=timer)
        def frame() -> None:
            nonlocal advance
            if self.playing and advance:
                self._move(self.position + 1)
            advance = timer is not None
            if self.position == self.n_steps - 1:
                pause()
            if self._timer != timer:
                st.rerun()  # only a run of the whole page sets the timer
            show(self.position)

        frame()

    def show_controls(self, jumps: Mapping[str, int]) -> None:
        """`jumps` are further buttons, each with the position that it goes to."""
        at, last = self.position, self.n_steps - 1
        with controls():
            self._button("Back", at - 1, shortcut="Left")
            st.button(
                "Pause" if self.playing else "Play",
                key="learn-play",
                icon=":material/pause:" if self.playing else ":material/play_arrow:",
                type="primary",
                width=100,
                on_click=pause if self.playing else self._start,
            )
            self._button("Forward", at + 1, shortcut="Right")
            for label, target in jumps.items():
                self._button(label, target)
            position = controlled(f"{self.name}-position", at, self._jump)
            st.slider("Position", 0, last, disabled=self.playing, **position)
            st.segmented_control(
                "Speed",
                list(_SECONDS_PER_STEP),
                default="Slow",
                required=True,
                key="learn-speed",
                label_visibility="collapsed",
            )

    def _button(self, label: str, target: int, shortcut: str | None = None) -> None:
        useless = target == self.position or not 0 <= target < self.n_steps
        key = f"learn-{label.lower()}"
        st.button(
            label, key=key, on_click=self._jump, args=(target,), disabled=useless, shortcut=shortcut
        )

    def _start(self) -> None:
        self._move((self.position + 1) % self.n_steps)
        st.session_state[_PLAYING] = self._identity

    def _jump(self, position: int) -> None:
        pause()
        self._move(position)

    def _move(self, position: int) -> None:
        self.slide.keep(self.name, (self.run, min(max(position, 0), self.n_steps - 1)))
