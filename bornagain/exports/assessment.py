"""An assessment as HTML, for the report and for notebooks."""

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.questions.assessment import Assessment
from bornagain.wording import assessment as words

_MOST_LEAVES = 32


def assessment_html(report: Assessment, with_accuracy: bool = True) -> Markup:
    page = templates("bornagain.exports", "templates").get_template("assessment.html")
    tables = [
        (words.class_title(report), words.class_table(report)),
        (words.leaf_title(report, _MOST_LEAVES), words.leaf_table(report, _MOST_LEAVES)),
    ]
    findings = words.findings(report) + words.accuracy_lines(report) * with_accuracy
    return Markup(page.render(findings=findings, tables=tables, caveats=words.caveats(report)))
