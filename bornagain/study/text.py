"""A study in a few lines, for a terminal or a notebook."""

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.questions.assessment.text import verdict_sentence
from bornagain.runtime.phrases import counted
from bornagain.study.contents import StudyContents
from bornagain.text.conditions import one_line
from bornagain.text.direction import isolated
from bornagain.text.shares import rows_text

_NEXT = 'Use save("report.html") for the report, or show() for the app.'


def study_repr(contents: StudyContents) -> str:
    title = f" {contents.study.title!r}" if contents.study.title else ""
    return (
        f"<Study{title}: {_model(contents)}; {', '.join(_results(contents)) or 'no results yet'}>"
    )


def study_str(contents: StudyContents) -> str:
    return "\n".join(map(one_line, [_heading(contents), *_lines(contents)]))


def study_html(contents: StudyContents) -> str:
    drawing = ""
    if contents.lead is not None:
        drawing = contents.trees[contents.lead].result.tree._repr_mimebundle_()["text/html"]
    page = templates(__name__).get_template("study.html")
    return page.render(heading=_heading(contents), lines=_lines(contents), tree=Markup(drawing))


def _heading(contents: StudyContents) -> str:
    return isolated(contents.study.title or contents.study.name or "A study")


def _lines(contents: StudyContents) -> list[str]:
    study, results = contents.study, _results(contents)
    rows = " and ".join(rows_text(len(r), r.kind) for r in (study.train, study.test) if r)
    lines = [f"It holds {_model(contents)}, with {rows or 'no rows'}."]
    lines.append(f"Results: {', '.join(results)}." if results else "It has no results yet.")
    if contents.lead is not None:
        tree = contents.trees[contents.lead].result.tree
        assessment = contents.figures.assessment if contents.figures else study.assess(tree)
        lines.append(f"{tree.guarantee}." if assessment is None else verdict_sentence(assessment))
    return [*lines, _NEXT]


def _model(contents: StudyContents) -> str:
    n_trees, n_features = contents.study.forest.n_trees, len(contents.study.forest.domain)
    return f"a model of {counted(n_trees, 'tree')} on {counted(n_features, 'feature')}"


def _results(contents: StudyContents) -> list[str]:
    rules = {*(contents.rules or ()), *contents.own_rules}
    counts = [
        (len(contents.trees), "tree", "trees"),
        (contents.curve is not None, "size curve", "size curves"),
        (len(rules), "proven rule", "proven rules"),
        (contents.shap is not None, "set of SHAP values", "sets of SHAP values"),
        (len(contents.groups), "comparison of groups", "comparisons of groups"),
        (len(contents.findings), "finding", "findings"),
        (len(contents.versions), "comparison of versions", "comparisons of versions"),
        (len(contents.cases), "answer about cases", "answers about cases"),
    ]
    return [counted(int(count), one, several) for count, one, several in counts if count]
