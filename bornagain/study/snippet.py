"""Python code that makes a study's tree again. People keep it, so it uses public names only."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import size_text
from bornagain.study.data import StudyData
from bornagain.study.sources import ModelSource, PaperSource, SampleSource, Source
from bornagain.training.forests import TrainSettings

_LINE = 88
_DECISION = ("threshold", "bands", "positive")
_VARIABLES = {RowKind.TRAINING: "data", RowKind.TEST: "test_data"}


class _Code(str):
    """An argument that is written as it is. Any other string is quoted."""


def snippet(
    source: Source,
    study: StudyData,
    options: Mapping[str, Any],
    pruned: bool = False,
    shown: Tree | None = None,
    from_curve: bool = False,
) -> str:
    """Code that ends with `tree`. `options` are `convert`'s, and `shown` is what they gave.

    A tree `from_curve` is the size curve's with the `max_leaves` of the options.
    """
    given = (_VARIABLES[rows.kind] for rows in (study.train, study.test) if rows)
    rows = {variable: _Code(variable) for variable in given}
    lines = ["import bornagain", "", *_opening(source, study)]
    if from_curve:
        limits = {name: options[name] for name in ("within", "time_limit") if name in options}
        lines.append(_call("curve = bornagain.size_curve", _Code("forest"), **rows, **limits))
        lines.append(f"tree = curve.tree({options['max_leaves']})")
    else:
        lines.append(_call("result = bornagain.convert", _Code("forest"), **rows, **options))
        lines.append(f"tree = {'bornagain.prune(result.tree, data)' if pruned else 'result.tree'}")
    lines.append("print(tree)")
    if shown is not None:
        lines.append(f"# {size_text(shown)}. {shown.guarantee}.")
        lines.append("# A search that reaches its time limit may end at another tree.")
    return "\n".join(lines) + "\n"


def _opening(source: Source, study: StudyData) -> list[str]:
    """Lines that define `forest`, and `data` and `test_data` if the study has such rows."""
    if isinstance(source, ModelSource):
        return _model(source, study)
    if isinstance(source, PaperSource):
        return _paper(source)
    table: str
    if isinstance(source, SampleSource):
        table, reading = _Code(f"bornagain.load_sample({source.sample.key!r})"), {}
    else:
        table, reading = source.sheet.reading.upload.name, source.sheet.table.options
    settings = {name: v for name, v in asdict(source.settings).items() if name not in _DECISION}
    return [
        _call(
            "trained = bornagain.train_forest",
            table,
            **(settings | _cut(source.settings)),
            **reading,
        ),
        "forest, data, test_data = trained.forest, trained.X_train, trained.X_test",
    ]


def _cut(source: ModelSource | TrainSettings) -> dict[str, Any]:
    given = {name: value for name, value in vars(source).items() if value is not None}
    if source.bands is not None:
        given["bands"] = list(source.bands)
    return {name: given[name] for name in _DECISION if name in given}


def _paper(source: PaperSource) -> list[str]:
    name, fold = source.dataset, source.fold
    return [
        _call("forest = bornagain.load_forest", f"{name}.RF{fold}.txt"),
        _call("data = bornagain.load_table", f"{name}.train{fold}.csv") + ".iloc[:, :-1]",
        _call("test_data = bornagain.load_table", f"{name}.test{fold}.csv") + ".iloc[:, :-1]",
    ]


def _model(source: ModelSource, study: StudyData) -> list[str]:
    domain = study.forest.domain
    # Gaps in the test rows are part of the study's domain, but not of `convert`'s.
    missing = np.flatnonzero(domain.missing).tolist() if study.test else None
    options: dict[str, Any] = {"vote": source.vote, "n_trees": source.n_trees, "missing": missing}
    options["dummies"] = list(source.dummies)
    chosen = {name: value for name, value in options.items() if value} | _cut(source)
    lines = []
    if source.read_with is not None and source.train is not None:
        options = source.train.sheet.table.options
        lines.append(_call("table = bornagain.load_table", source.train.name, **options))
        chosen["data"] = _Code("table")
    lines.append(_call("forest = bornagain.load_forest", source.upload.name, **chosen))
    lines += (
        [f"features = {_literal(list(domain.names))}"]
        if study.matchings and not source.dummies
        else []
    )
    for kind, table in ((RowKind.TRAINING, source.train), (RowKind.TEST, source.test)):
        if table is None:
            continue
        variable, columns = _VARIABLES[kind], study.matchings[kind].columns
        reading = {"forest": _Code("forest"), **table.sheet.table.options}
        lines.append(_call("table = bornagain.load_table", table.name, **reading))
        if source.dummies:  # which may be in either form
            lines.append(f"{variable} = table")
        elif columns == domain.names:
            lines.append(f"{variable} = table[features]")
        else:
            chosen_columns = f"table[{_literal(list(columns))}]"
            lines.append(f"{variable} = {chosen_columns}.set_axis(features, axis=1)")
    if study.test and not study.train:
        lines.append("forest = bornagain.load_forest(forest, data=test_data)  # for the names")
    return lines


def _call(start: str, first: Any, /, **named: Any) -> str:
    arguments = [_literal(first), *(f"{name}={_literal(value)}" for name, value in named.items())]
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _LINE:
        return line
    return "\n".join([f"{start}(", *(f"    {argument}," for argument in arguments), ")"])


def _literal(value: Any) -> str:
    """As `repr`, also for NumPy's values, NaN and infinities, at any depth."""
    if isinstance(value, _Code):
        return value
    if isinstance(value, np.generic | np.ndarray):
        return _literal(value.tolist())
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple | set | frozenset):
        items = ", ".join(map(_literal, value))
        return f"({items})" if isinstance(value, tuple) and len(value) == 2 else f"[{items}]"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float({str(value)!r})"
    return repr(value)
