"""A study in a few lines, for a terminal or a notebook."""

from markupsafe import Markup

from bornagain.figures.templates import templates
from bornagain.questions.assessment.text import verdict_sentence
from bornagain.runtime.phrases import counted
from bornagain.study.work import Work
from bornagain.text.conditions import one_line
from bornagain.text.direction import isolated
from bornagain.text.shares import rows_text

_NEXT = 'Use save("report.html") for the report, or show() for the app.'


def study_repr(work: Work) -> str:
    title = f" {work.study.title!r}" if work.study.title else ""
    return f"<Study{title}: {_model(work)}; {', '.join(_results(work)) or 'no results yet'}>"


def study_str(work: Work) -> str:
    return "\n".join(map(one_line, [_heading(work), *_lines(work)]))


def study_html(work: Work) -> str:
    drawing = ""
    if work.lead is not None:
        drawing = work.trees[work.lead].result.tree._repr_mimebundle_()["text/html"]
    page = templates(__name__).get_template("study.html")
    return page.render(heading=_heading(work), lines=_lines(work), tree=Markup(drawing))


def _heading(work: Work) -> str:
    return isolated(work.study.title or work.study.name or "A study")


def _lines(work: Work) -> list[str]:
    study, results = work.study, _results(work)
    rows = " and ".join(rows_text(len(r), r.kind) for r in (study.train, study.test) if r)
    lines = [f"It holds {_model(work)}, with {rows or 'no rows'}."]
    lines.append(f"Results: {', '.join(results)}." if results else "It has no results yet.")
    if work.lead is not None:
        tree = work.trees[work.lead].result.tree
        assessment = work.figures.assessment if work.figures else study.assess(tree)
        lines.append(f"{tree.guarantee}." if assessment is None else verdict_sentence(assessment))
    return [*lines, _NEXT]


def _model(work: Work) -> str:
    n_trees, n_features = work.study.forest.n_trees, len(work.study.forest.domain)
    return f"a model of {counted(n_trees, 'tree')} on {counted(n_features, 'feature')}"


def _results(work: Work) -> list[str]:
    rules = {*(work.rules or ()), *work.own_rules}
    counts = [
        (len(work.trees), "tree", "trees"),
        (work.curve is not None, "size curve", "size curves"),
        (len(rules), "proven rule", "proven rules"),
        (work.shap is not None, "set of SHAP values", "sets of SHAP values"),
        (len(work.groups), "comparison of groups", "comparisons of groups"),
        (len(work.findings), "finding", "findings"),
        (len(work.versions), "comparison of versions", "comparisons of versions"),
        (len(work.cases), "answer about cases", "answers about cases"),
    ]
    return [counted(int(count), one, several) for count, one, several in counts if count]
