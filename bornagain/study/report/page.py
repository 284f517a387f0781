"""The report for stakeholders: one HTML file that needs nothing else."""

from importlib import resources
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from bornagain.exports.leaves import leaf_notes, leaf_rows, rounding_note
from bornagain.exports.record import record_section
from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.figures.tree import draw
from bornagain.model.guarantee import Status
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment import curve_text
from bornagain.questions.assessment.comparison import comparison_notes, comparison_table
from bornagain.questions.assessment.text import assessment_html, verdict_sentence
from bornagain.questions.audit.html import audit_section
from bornagain.questions.groups.html import groups_section
from bornagain.questions.rules.html import rules_section
from bornagain.questions.shap.text import shap_section
from bornagain.questions.versions.html import versions_section
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import counted, percent
from bornagain.study.report import packing, text
from bornagain.study.report.contents import ReportContents
from bornagain.study.report.slice import Planes, Slice, main_planes, slices
from bornagain.text.conditions import Wording, label_text, region_text
from bornagain.text.guarantee import meaning, region_notes
from bornagain.text.shares import counts_text

_SCRIPTS = ("elements", "trees", "model", "drawing", "flow", "form", "explore")

_MAIN_LEAVES = 16
_DRAWN_LEAVES = 16  # as MOST_PRINTED_ENDS in scripts/drawing.js
_PRINTED_LEAVES = 128  # about five pages
_OTHER_TREES_LEAVES = 10_000  # for all of them together


def report_html(contents: ReportContents) -> str:
    subject, tree = contents.subject, contents.subject.counted
    if contents.with_model and subject.forest is None:
        raise BornAgainError("The report cannot give the model's own answers without the model.")
    trees, start = _sized_trees(contents)
    planes = main_planes(subject)
    # The tree that shows first is drawn into the page, and the script swaps the others in.
    pictures = slices(subject, planes, [trees[start], *trees] if len(trees) > 1 else trees)
    data = _script_data(contents, trees, start, planes, pictures)
    page = templates(__name__).get_template("report.html")
    return page.render(
        contents=contents,
        tree=tree,
        forest=subject.forest,
        title=contents.title or "How the model decides",
        classes=[label_text(label) for label in tree.classes],
        colours=class_colours(len(tree.classes)),
        n_rows=0 if tree.counts is None else int(tree.counts[0].sum()),
        sizes=_sizes(contents, trees),
        start=start,
        slices=pictures,
        fields=data["fields"],
        style=_file("templates/page.css"),
        script=Markup("\n").join(_file(f"scripts/{name}.js") for name in _SCRIPTS),
        data=htmlsafe_json_dumps(data, separators=(",", ":"), allow_nan=False),
        counted=counted,
        percent=percent,
        meaning=meaning,
        region_notes=region_notes,
        text=text,
        **_summary(contents),
        **_chosen_sections(contents),
        **_method(contents),
    )


def _summary(contents: ReportContents) -> dict[str, Any]:
    """What the first screen says."""
    subject, assessment, tree = contents.subject, contents.assessment, contents.subject.counted
    return {
        "opening": text.what_is_decided(subject, assessment),
        "proven": tree.claim.status is Status.IDENTICAL,
        "verdict": "" if assessment is None else verdict_sentence(assessment),
        "grade_shares": text.grade_shares(tree, assessment),
        "weakest_class": text.weakest_class(assessment),
        "region": region_text(tree.region),
        "drivers": text.main_drivers(contents.shap),
        "outline": _outline(tree, subject.wording, _DRAWN_LEAVES),
    }


def _chosen_sections(contents: ReportContents) -> dict[str, Any]:
    """The HTML of each section, which is empty unless it was chosen and the study has a result."""
    subject, assessment, chosen = contents.subject, contents.assessment, contents.sections
    findings = [each if subject.with_rows else each.without_rows() for each in contents.findings]
    sections: dict[str, Markup] = {}
    if assessment is not None and subject.tree.claim.status is not Status.IDENTICAL:
        sections["assessment"] = assessment_html(assessment)
    if "drivers" in chosen and contents.shap is not None:
        sections["drivers"] = shap_section(contents.shap)
    if "groups" in chosen:
        sections["groups"] = Markup().join(map(groups_section, contents.groups))
    if "rules" in chosen and contents.listing:
        sections["rules"] = rules_section(contents.listing)
    if "audit" in chosen and (findings or contents.survey):
        sections["audit"] = audit_section(findings, contents.survey)
    if "versions" in chosen:
        compared = (versions_section(each, subject.with_rows) for each in contents.versions)
        sections["versions"] = Markup().join(compared)
    if "case" in chosen:
        sections["case"] = Markup().join(Markup(case._repr_html_()) for case in contents.cases)
    return {"sections": {name: html for name, html in sections.items() if html}}


def _method(contents: ReportContents) -> dict[str, Any]:
    """The tree as a list, and how it was made and checked."""
    subject, tree, comparison = contents.subject, contents.subject.counted, contents.comparison
    is_folded = tree.n_leaves > _DRAWN_LEAVES
    return {
        "leaves": leaf_rows(subject, _MAIN_LEAVES),
        "leaf_notes": leaf_notes(tree),
        "rounding": rounding_note(subject),
        "printed": _outline(tree, subject.wording, _PRINTED_LEAVES) if is_folded else "",
        "how_checked": text.HOW_CHECKED[tree.claim.status],
        "table": None if comparison is None else comparison_table(comparison),
        "table_notes": [] if comparison is None else comparison_notes(comparison),
        "on_test_rows": comparison is not None and comparison.kind is RowKind.TEST,
        "counts": counts_text(tree),
        "record": record_section(tree.claim.record, "the tree"),
    }


def _sized_trees(contents: ReportContents) -> tuple[list[Tree], int]:
    """The trees that the slider moves through, and the position of the one that it starts on."""
    curve, tree = contents.curve, contents.subject.counted
    if curve is None:
        return [tree], 0
    trees = [result.tree for result in curve.results]
    sizes = [each.n_leaves for each in trees]
    return trees, sizes.index(tree.n_leaves if tree.n_leaves in sizes else curve.suggested)


def _sizes(contents: ReportContents, trees: list[Tree]) -> dict[str, Any] | None:
    if contents.curve is None or len(trees) < 2:
        return None
    return {
        "trees": trees,
        "measures": curve_text.measures(contents.curve),
        "curve": curve_text.curve_html(contents.curve),
        "note": curve_text.rows_note(contents.curve),
    }


def _script_data(
    contents: ReportContents, trees: list[Tree], start: int, planes: Planes, pictures: list[Slice]
) -> packing.Packed:
    subject, tree = contents.subject, contents.subject.counted
    model = subject.forest if contents.with_model else None
    sizes: list[packing.Packed] = [{"title": text.leaves_text(each)} for each in trees]
    for at, (size, each) in enumerate(zip(sizes, trees, strict=True)):
        if each is not tree:
            size["tree"] = packing.packed_tree(each, subject.wording)
        if at != start:
            size["areas"] = [picture.trees[1 + at].paths for picture in pictures]
    room = _OTHER_TREES_LEAVES // max(1, len(contents.trees))
    others = contents.trees.values()
    return {
        "classes": packing.packed_classes(tree, subject.forest),
        "grades": text.GRADES,
        "tree": packing.packed_tree(tree, subject.wording),
        "other_trees": [packing.packed_tree(each, subject.wording, room) for each in others],
        "sizes": sizes,
        "start": start,
        "fields": packing.packed_fields(tree, model, planes.case, planes.scales),
        "model": None if model is None else packing.packed_model(model),
    }


def _outline(tree: Tree, wording: Wording, most_leaves: int) -> Markup:
    """The tree as indented lines, for paper and for viewers that run no script."""
    drawing = draw(tree, wording, most_leaves=most_leaves)
    outline = templates(__name__).get_template("outline.html")
    return Markup(outline.render(drawing=drawing, tree=tree, children=drawing.children()))


def _file(name: str) -> Markup:
    return Markup(resources.files("bornagain.study.report").joinpath(name).read_text("utf-8"))
