"""`bornagain report`: a model's report, or its study, with no browser."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from bornagain.cli.outputs import check_writable
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import feature_index, load_study
from bornagain.cli.terminal import progress_bar, show, show_json
from bornagain.exports.endings import by_ending
from bornagain.model.features import Domain
from bornagain.questions.assessment.text import verdict_sentence
from bornagain.questions.rules.saved import load_tree_or_rules
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes
from bornagain.study.api import ENDINGS, Study
from bornagain.study.calls import groups_of_study
from bornagain.study.contents import StudyContents
from bornagain.study.saved.file import ENDING, open_study

_READING_FLAGS = ("data", "test_data", "vote", "trees", "threshold", "bands", "positive", "dummies")


def run(options: Namespace) -> int:
    outputs = options.output or ["report.html"]
    for output in outputs:
        by_ending(output, ENDINGS)
        check_writable(output, [options.model, options.data, options.test_data, *options.add])
    contents = _contents(options)
    study = Study(contents)
    labels = _labels(options, study, contents.study.own_forest.domain)
    study.rename(title=options.title, class_names=options.class_names, feature_labels=labels)
    study.add(*map(load_tree_or_rules, options.add))
    study.add(*(groups_of_study(contents.original().study, column) for column in options.groups))
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "leaves") as progress:
        for output in outputs:
            study.save(
                output,
                options.with_rows,
                options.with_model,
                options.sections,
                time_limit=options.time_limit,
                progress=progress,
                cancel=cancel,
            )
    _print(study, outputs, options.json)
    return 0


def _contents(options: Namespace) -> StudyContents:
    if Path(options.model).suffix.lower() != ENDING:
        return StudyContents(load_study(options, options.data, options.test_data))
    if given := [name for name in _READING_FLAGS if getattr(options, name) not in (None, [])]:
        flag = given[0].replace("_", "-")
        raise BornAgainError(f"A saved study has its own model and rows, so leave out --{flag}.")
    return open_study(read_bytes(options.model), Path(options.model).name)


def _labels(options: Namespace, study: Study, domain: Domain) -> dict[str, tuple[str, str]]:
    """The study's labels and units, with those of the flags in their place."""
    labels = study.feature_labels
    for place, flag in enumerate(("label", "unit")):
        for pair in getattr(options, flag):
            # Names and labels may hold "=" too, so the longest name that fits decides.
            cuts = [at for at, character in enumerate(pair) if character == "="]
            if not cuts:
                raise BornAgainError(f"--{flag} takes FEATURE={flag.upper()}, not {pair!r}.")
            cut = max((at for at in cuts if pair[:at].strip() in domain.names), default=cuts[0])
            name = domain.names[feature_index(pair[:cut].strip(), domain)]
            text, unit = labels.get(name, ("", ""))
            labels[name] = (text, pair[cut + 1 :]) if place else (pair[cut + 1 :], unit)
    return labels


def _print(study: Study, outputs: list[str], as_json: bool) -> None:
    tree, assessment = study.tree, study.assessment
    if not as_json:
        if assessment is not None:
            show(verdict_sentence(replace(assessment, classes=(*study.class_names.values(),))))
        elif tree is not None:
            show(f"{tree.guarantee}.")
        show(f"Written to {', '.join(outputs)}.")
        return
    names = ("agreement", "accuracy", "forest_accuracy", "auc", "forest_auc", "clear_share")
    facts = {
        "files": outputs,
        "leaves": tree and tree.n_leaves,
        "guarantee": tree and tree.guarantee,
    }
    show_json(facts | {name: assessment and getattr(assessment, name) for name in names})
