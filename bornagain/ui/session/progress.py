"""A background job on the page: its place in the queue, its progress, Cancel, and what ended it."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from bornagain.model.tree import Tree
from bornagain.questions.conversion.attempts import Remedy
from bornagain.runtime.kernel_cache import cache_folder
from bornagain.runtime.phrases import counted
from bornagain.search import compiler
from bornagain.ui.session.jobs.job import Job, State, Value
from bornagain.ui.session.jobs.worker import COMPILING
from bornagain.ui.session.panels import Panel
from bornagain.ui.text import escape

_REFRESH_SECONDS = 0.3
_WATCH_SECONDS = 0.7
_PATIENCE_SECONDS = 0.15  # quick work appears at once, without a flash of progress
_CANCEL_SECONDS = 1.5
_AGAIN = ":material/refresh:"
_LOADING_SECONDS = 3  # preparing for longer than this is compiling, not reading the cache


def show_job(job: Job[Value], doing: str, *, key: str, bounds_of: str = "") -> Value | None:
    """The job's value if it has one. Otherwise shows why not, and reruns the page on news.

    `doing` is markdown such as "Training the forest"; `bounds_of` names what the bounds are on.
    """
    job.wait(_PATIENCE_SECONDS)
    if job.active:
        with st.container(key=f"job-{key}"):
            _follow(job, doing, key, bounds_of)
        return None
    why = escape(job.error or "")
    if job.state == "too large":
        where = " Add training rows on the Forest page." if Remedy.DATA in job.remedies else ""
        st.warning(f"**Too large.** {why}{where}")
        if Remedy.MORE_TIME in job.remedies:
            st.button("Search again", key=f"again-{key}", icon=_AGAIN, on_click=job.forget)
    elif job.state == "failed" and job.refused:
        st.error(why)
    elif job.value is None:
        if job.state == "failed":
            st.error(f"**Failed.** {why}")
        else:
            st.warning("**Stopped.** It was cancelled before there was a result.")
        st.button("Try again", key=f"again-{key}", icon=_AGAIN, on_click=job.forget)
    return job.value


def show_panel_state(panel: Panel, *, key: str, bounds_of: str = "") -> Tree | None:
    """A panel's tree if it has one. Otherwise shows why not, as `show_job` does.

    The job's progress also stands above a tree that is only its interim result.
    """
    if panel.why_not is not None:
        st.info(escape(panel.why_not))
    elif panel.tree is None or panel.interim:
        doing = "Converting the tree to prune" if panel.role == "pruned" else "Converting"
        doing = doing if panel.tree is None else "Looking for an identical tree"
        if show_job(panel.job, doing, key=key, bounds_of=bounds_of) is not None:
            st.rerun()  # it ended since the panel was made
    return panel.tree


def watch(panels: Iterable[Panel]) -> None:
    """Rerun the page on news of these trees, drawn or not. Call it before showing their state."""
    jobs = [panel.job for panel in panels if not panel.final and panel.why_not is None]
    states = [job.state for job in jobs]
    if any(job.active or job.value is not None for job in jobs):
        with st.container(key="job-watch"):
            _watch(jobs, states)


@st.fragment(run_every=_WATCH_SECONDS)
def _watch(jobs: list[Job[Any]], states: list[State]) -> None:
    if any(job.state != was or job.value for job, was in zip(jobs, states, strict=True)):
        st.rerun()


@st.fragment(run_every=_REFRESH_SECONDS)
def _follow(job: Job[Any], doing: str, key: str, bounds_of: str) -> None:
    if not job.active:
        st.rerun()
    interim = job.interim
    if interim is not None and st.session_state.get(f"interim-{key}") is not interim:
        st.session_state[f"interim-{key}"] = interim
        st.rerun()  # once for each, so that the page draws it
    st.progress(job.progress.fraction, _status(job, doing, bounds_of))
    if _is_compiling(job):
        st.info(
            "**Compiling the engine for this computer.** It happens on first use only, and "
            "can take half a minute.",
            icon=":material/construction:",
        )
    # A callback, since a rerun for news would come before this line and lose the click.
    icon = ":material/stop_circle:"
    st.button("Cancel", key=f"cancel-{key}", icon=icon, on_click=_cancel, args=(job,))


def _cancel(job: Job[Any]) -> None:
    job.cancel()
    job.wait(_CANCEL_SECONDS)


def _is_compiling(job: Job[Any]) -> bool:
    if job.progress.phase == COMPILING and job.compile_seconds > _LOADING_SECONDS:
        return True
    # On the very first start nothing is in the cache yet, and the page says so from the outset.
    first_kernel = f"{compiler._compile.__name__}-*.kernel"
    return job.state == "running" and not any(cache_folder().glob(first_kernel))


def _status(job: Job[Any], doing: str, bounds_of: str) -> str:
    if job.state == "queued":
        place = f"behind {counted(job.ahead, 'other job')}" if job.ahead else "next in line"
        return f"**Queued**, {place}. It starts when a worker is free."
    progress = job.progress
    parts = [f"**{doing}**: {escape(progress.phase)}"]
    if progress.time_limit:
        parts.append(f"{progress.elapsed:.0f} of at most {progress.time_limit:g} s")
    if bounds_of and progress.upper_bound is not None:
        least = "" if progress.lower_bound is None else f"at least {progress.lower_bound:,}, "
        parts.append(f"{bounds_of}: {least}best so far {progress.upper_bound:,}")
    return " \N{MIDDLE DOT} ".join(parts)
