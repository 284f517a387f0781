"""All that a visitor has settled and found for the current study."""

from dataclasses import asdict, fields, replace
from typing import Any

from bornagain.study.data import StudyData
from bornagain.study.work import Converted, Work
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.panels import what_stopped
from bornagain.ui.session.workspace import TREE_SLOTS, Workspace


def gather(workspace: Workspace, study: StudyData) -> Work:
    """Searches that have not ended are left out."""
    trees = tuple(
        Converted(slot, job.key[1], replace(job.value, stopped=what_stopped(job, job.value)))
        for slot in TREE_SLOTS
        for job in workspace.jobs.finished(slot)
        if job.key[0] == study.key and job.value is not None
    )
    state, carried = RuleState.current(workspace, study), workspace.carried
    listing = (
        state.listing if state.job and state.job.key == state.key and not state.searching else None
    )
    return Work(
        study,
        workspace.options,
        trees,
        state.limits,
        None if listing is None else listing.rules,
        dict(workspace.findings),
        carried.made_with or _settings(workspace.source),
        carried.record,
        workspace.own_rules,
    )


def _settings(source: Any) -> dict[str, Any]:
    if hasattr(source, "settings"):
        return asdict(source.settings)
    values = {each.name: getattr(source, each.name) for each in fields(source)}
    return {
        name: v
        for name, v in values.items()
        if isinstance(v, str | float | int | tuple) and v != ()
    }
