"""What `convert` and `fit` print."""

from argparse import Namespace
from typing import Any

from bornagain.cli.terminal import aligned, show, show_json
from bornagain.conversion.result import READABLE_LEAVES, Result
from bornagain.exports.leaves import leaf_rows, rounding_note
from bornagain.exports.subject import Subject
from bornagain.model.guarantee import Status
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.questions.comparison import Comparison
from bornagain.runtime.phrases import counted
from bornagain.study.study import Study
from bornagain.wording.comparison import comparison_notes, comparison_table
from bornagain.wording.conditions import label_text, one_line, region_text
from bornagain.wording.guarantee import meaning
from bornagain.wording.leaves import when_text

_LEAVES_SHOWN = 12


def report(study: Study, result: Result, subject: Subject, options: Namespace) -> None:
    """`subject` has the tree that was asked for: the result's, or that pruned."""
    assert subject.comparison is not None
    if options.json:
        facts = _tree_facts(subject.tree) | _search_facts(result)
        facts["before_pruning"] = _tree_facts(result.tree) if options.prune else None
        show_json(facts | {"test": _test_facts(subject.comparison), **_table_facts(study)})
    else:
        show(*_figures(result, subject.tree, subject.comparison), *_ending(subject, options))


def _search_facts(result: Result) -> dict[str, Any]:
    return {
        "method": result.method,
        "objective": result.objective,
        "lower_bound": result.lower_bound,
        "stopped": result.stopped,
        "seconds": round(result.seconds, 3),
        "summary": result.summary,
    }


def _tree_facts(tree: Tree) -> dict[str, Any]:
    share = tree.claim.agreement
    return {
        "depth": tree.depth,
        "leaves": tree.n_leaves,
        "faithful": tree.claim.status is Status.IDENTICAL,
        "optimal": tree.claim.smallest is not None,
        "guarantee": tree.guarantee,
        "agreement": _value(share),
        "agreement_rows": share and {"kind": share.rows, "rows": share.n_rows},
    }


def _test_facts(comparison: Comparison) -> dict[str, Any] | None:
    forest, (*_, last) = comparison.scores, comparison.trees.values()
    if comparison.kind is not RowKind.TEST or forest.agreement is None:
        return None
    facts = {
        "rows": forest.agreement.n_rows,
        "accuracy": _value(last.scores.accuracy),
        "agreement": _value(last.scores.agreement),
        "forest_accuracy": _value(forest.accuracy),
    }
    labelled = forest.accuracy.n_rows if forest.accuracy else 0
    return facts if labelled == facts["rows"] else facts | {"labelled_rows": labelled}


def _table_facts(study: Study) -> dict[str, Any]:
    columns = {
        kind: {"by": each.by, "features": dict(zip(each.features, each.columns, strict=True))}
        for kind, each in study.matchings.items()
    }
    return {"columns": columns, "notes": [*study.table_notes, *study.notes]}


def _value(share: Share | None) -> float | None:
    return None if share is None else share.value


def _figures(result: Result, tree: Tree, comparison: Comparison) -> list[str]:
    lines = [result.summary, *([meaning(result.tree)] if result.faithful else [])]
    if region := region_text(tree.region):
        lines.append(f"The region: {region}.")
    table = aligned(comparison_table(comparison), last="Guarantee")
    return [*lines, "", *table, *comparison_notes(comparison), ""]


def _ending(subject: Subject, options: Namespace) -> list[str]:
    lines = []
    if subject.tree.n_leaves > READABLE_LEAVES and not options.prune:
        flags = "--data FILE --prune" if subject.rows is None else "--prune"
        lines.append(f"For a tree that is small enough to read, add {flags}.")
    elif not options.output:
        lines += [*_main_leaves(subject), ""]
    if options.output:
        return [*lines, f"Written to {', '.join(options.output)}."]
    return [*lines, "To keep the tree, add -o tree.json. To see it drawn, add -o report.html."]


def _main_leaves(subject: Subject) -> list[str]:
    lines, shown = [], leaf_rows(subject, _LEAVES_SHOWN)
    for leaf in shown:
        when = when_text(leaf.conditions)
        rows = "" if leaf.rows is None else f" ({counted(leaf.rows, 'row')})"
        lines.append(one_line(f"{label_text(subject.tree.classes[leaf.label])} {when}{rows}"))
    if more := subject.tree.n_leaves - len(shown):
        lines.append(
            f"... and {counted(more, 'more leaf', 'more leaves')}, which -o leaves.txt lists."
        )
    return [*lines, rounding_note(subject)]
