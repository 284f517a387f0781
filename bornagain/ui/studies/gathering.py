"""All that a visitor has settled and found for the current study."""

from dataclasses import asdict, fields, replace
from typing import Any

from bornagain.model.tree import Tree
from bornagain.study.adding import as_converted, with_groups
from bornagain.study.contents import ADDED, SHOWN, Converted, StudyContents
from bornagain.study.data import StudyData
from bornagain.ui.downloads import kept_results
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.workspace import Workspace


def gather(workspace: Workspace, study: StudyData) -> StudyContents:
    """The workspace's settings and finished results, without those of running searches."""
    state, carried = RuleState.current(workspace, study), workspace.carried
    ended = state.job is not None and state.job.key == state.key and not state.searching
    listing = state.listing if ended else None
    rules, figures = None if listing is None else listing.rules, carried.figures
    if figures is None:
        trees = _joined(workspace.finished_trees(), [t for t in carried.trees if t.slot == ADDED])
    else:  # they refer to these trees by position, and cannot be counted again
        trees = _joined(carried.trees, workspace.finished_trees())
        figures = figures if rules is not None else replace(figures, coverages=())
    return replace(
        carried,
        study=study,
        options=workspace.options,
        trees=trees,
        limits=state.limits,
        rules=rules,
        findings=dict(workspace.findings),
        made_with=carried.made_with or _settings(workspace.source),
        own_rules=workspace.own_rules,
        curve=workspace.curve,
        figures=figures,
        lead=None if figures is None else carried.lead,
    )


def as_shown(workspace: Workspace, study: StudyData, lead: Tree | None = None) -> StudyContents:
    """As `gather`, with what the pages last showed. By default the first tree on screen leads."""
    contents, kept = gather(workspace, study), kept_results(workspace, study)
    panels = workspace.shown_trees().values()
    shown = [as_converted(SHOWN, panel.result or panel.tree) for panel in panels if panel.tree]
    contents = replace(contents, trees=_joined(contents.trees, shown))
    if lead is None and shown and contents.lead is None:
        lead = shown[0].result.tree
    if lead is not None and (place := _place_of(lead, contents.trees)) != contents.lead:
        figures = contents.figures and replace(contents.figures, assessment=None)
        contents = replace(contents, lead=place, figures=figures)
    if (rates := kept.get("groups")) is not None:
        contents = with_groups(contents, rates)
    versions = () if kept.get("versions") is None else (kept["versions"],)
    answers = (each for part in kept.get("case") or () for each in _listed(part))
    return replace(
        contents,
        shap=contents.shap if kept.get("drivers") is None else kept["drivers"],
        survey=contents.survey if kept.get("survey") is None else kept["survey"],
        versions=(*contents.versions, *versions),
        cases=(*contents.cases, *answers),
    )


def _listed(part: Any) -> list[Any]:
    return [] if part is None else list(part) if isinstance(part, list | tuple) else [part]


def _joined(first: tuple[Converted, ...], more: Any) -> tuple[Converted, ...]:
    return (*first, *(each for each in more if _place_of(each.result.tree, first) is None))


def _place_of(tree: Tree, trees: tuple[Converted, ...]) -> int | None:
    same = (place for place, each in enumerate(trees) if each.result.tree.nodes is tree.nodes)
    return next(same, None)


def _settings(source: Any) -> dict[str, Any]:
    if hasattr(source, "settings"):
        return asdict(source.settings)
    values = {each.name: getattr(source, each.name) for each in fields(source)}
    return {
        name: v
        for name, v in values.items()
        if isinstance(v, str | float | int | tuple) and v != ()
    }
