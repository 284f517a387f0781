"""The downloads, and the Python code that makes each tree again."""

from typing import Any

from bornagain.study.snippet import FromModel, FromSample, FromTable, Origin, snippet
from bornagain.study.sources import PaperSource, SampleSource, Source, TableSource
from bornagain.study.study import Study
from bornagain.study.uploads import CHOICES
from bornagain.ui.compare.table import comparison
from bornagain.ui.downloads import download_panel
from bornagain.ui.panels import Panel, Role
from bornagain.ui.workspace import Workspace


def show_downloads(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    download_panel(
        {panel.title: panel.tree for panel in panels.values() if panel.tree is not None},
        key="downloads",
        forest=study.forest,
        rows=study.train.X if study.train else None,
        labels=study.train.y if study.train else None,
        source=study.name,
        comparison=comparison(workspace, study, panels),
        snippets={panel.title: _snippet(workspace, study, panel) for panel in panels.values()},
    )


def _snippet(workspace: Workspace, study: Study, panel: Panel) -> str:
    assert workspace.source is not None
    origin = _origin(workspace.source, study)
    return snippet(origin, panel.request.arguments(), panel.role == "pruned", panel.tree)


def _origin(source: Source, study: Study) -> Origin:
    if isinstance(source, SampleSource):
        return FromSample(source.sample.key, source.settings)
    if isinstance(source, TableSource):
        reading = source.sheet.reading
        choices = {name: getattr(reading, name) for name in CHOICES}
        return FromTable(reading.upload.name, source.settings, choices)
    columns = study.forest.feature_names
    if isinstance(source, PaperSource):
        name, fold = source.dataset, source.fold
        return FromModel(f"{name}.RF{fold}.txt", {}, f"{name}.train{fold}.csv", columns)
    options: dict[str, Any] = {"vote": source.vote, "n_trees": source.n_trees}
    options = {name: value for name, value in options.items() if value is not None}
    if source.train is None:
        return FromModel(source.upload.name, options)
    return FromModel(source.upload.name, options, source.train.sheet.reading.upload.name, columns)
