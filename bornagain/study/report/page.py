"""The report for stakeholders: one HTML file that needs nothing else."""

from markupsafe import Markup

from bornagain.exports.leaves import leaf_rows, rounding_note
from bornagain.exports.record import record_section
from bornagain.exports.subject import Subject
from bornagain.figures.palette import class_colours
from bornagain.figures.templates import templates
from bornagain.figures.tree import draw
from bornagain.figures.tree_svg import picture_width, tree_svg
from bornagain.figures.tree_viewer import viewer_html
from bornagain.model.guarantee import Status
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import comparison_notes, comparison_table
from bornagain.questions.assessment.text import assessment_html
from bornagain.questions.audit.html import audit_section
from bornagain.questions.audit.survey import Auditor, survey
from bornagain.questions.rules.html import rules_section
from bornagain.runtime.budget import Budget
from bornagain.runtime.phrases import counted, percent
from bornagain.study.report.slice import slice_pictures
from bornagain.study.summary import ReportContents
from bornagain.text.conditions import Wording, label_text, region_text
from bornagain.text.direction import isolated
from bornagain.text.guarantee import meaning
from bornagain.text.shares import counts_text

_MAIN_LEAVES = 10
_STILL_LEAVES = 10

_HOW_CHECKED = {
    Status.IDENTICAL: (
        "This is a proof and not a test on examples. A checker that is separate from the search "
        "took each leaf in turn, and showed that the forest gives that leaf's class to every case "
        "that can reach it."
    ),
    Status.ON_DATA: (
        "It began as a tree proven identical to the forest. The branches that no row of the data "
        "reaches were then removed, which cannot change the class of any of those rows."
    ),
    Status.APPROXIMATE: "There is no proof for the tree as a whole: read it as a summary.",
    Status.UNVERIFIED: "There is no proof. Convert again with more time to get one.",
}

_MOST_LEAVES = 128  # about five pages
_PAGE_WIDTH = 672  # pixels, on A4 within its margins
_PAGE_LEVELS = 9

_SURVEYED_ROWS = 2000
_SURVEY_SECONDS = 5


def report_html(contents: ReportContents) -> str:
    subject = contents.subject
    tree, forest, comparison = subject.counted, subject.forest, subject.comparison
    still = tree_svg(draw(tree, subject.wording, most_leaves=_STILL_LEAVES))
    page = templates(__name__).get_template("report.html")
    return page.render(
        tree=tree,
        forest=forest,
        source=subject.source,
        proven=tree.claim.status is Status.IDENTICAL,
        meaning=meaning(tree),
        how_checked=_HOW_CHECKED[tree.claim.status],
        region=region_text(tree.region),
        used=_used_features(tree),
        classes=[label_text(label) for label in tree.classes],
        colours=class_colours(len(tree.classes)),
        table=None if comparison is None else comparison_table(comparison),
        table_notes=[] if comparison is None else comparison_notes(comparison),
        on_test_rows=comparison is not None and comparison.kind is RowKind.TEST,
        assessment=_assessment(subject),
        audit=report_section(subject),
        counts=counts_text(tree),
        notes=subject.notes,
        record=record_section(tree.claim.record, "the tree"),
        proven_rules=subject.listing and rules_section(subject.listing),
        viewer=viewer_html(draw(tree, subject.wording), "viewer", still, height=560),
        printed=printed_tree(tree, subject.wording),
        leaves=leaf_rows(subject, _MAIN_LEAVES),
        n_rows=0 if tree.counts is None else int(tree.counts[0].sum()),
        rounding=rounding_note(subject),
        slice=slice_pictures(subject),
        counted=counted,
        percent=percent,
    )


def _assessment(subject: Subject) -> str:
    approximate = subject.tree.claim.status is Status.APPROXIMATE
    report = subject.assess() if approximate and subject.assess else None
    return "" if report is None else assessment_html(report, with_accuracy=False)


def _used_features(tree: Tree) -> list[str]:
    tested = set(tree.nodes.feature.tolist())
    return [isolated(name) for index, name in enumerate(tree.feature_names) if index in tested]


def printed_tree(tree: Tree, wording: Wording) -> Markup:
    drawing = draw(tree, wording, most_leaves=_MOST_LEAVES)
    if tree.depth < _PAGE_LEVELS and picture_width(drawing) <= _PAGE_WIDTH:
        return tree_svg(drawing)
    outline = templates(__name__).get_template("outline.html")
    return Markup(outline.render(drawing=drawing, tree=tree, children=drawing.children()))


def report_section(subject: Subject) -> Markup:
    """The findings that come with a tree, and a survey of its forest if there are rows for one."""
    forest, surveyed = subject.forest, None
    if forest is not None and subject.rows is not None and len(subject.rows):
        forest, region = forest.within(dict(enumerate(subject.tree.region.spans)))
        surveyor = Auditor(forest, region, subject.rows)
        surveyed = survey(surveyor, subject.kind, None, _SURVEYED_ROWS, Budget(_SURVEY_SECONDS))
    findings = [each if subject.with_rows else each.without_rows() for each in subject.findings]
    return audit_section(findings, surveyed) if findings or surveyed else Markup()
