"""The report's own sentences. Every figure in them is read from one of the study's results."""

from dataclasses import dataclass

from bornagain.exports.subject import Subject
from bornagain.model.guarantee import Status
from bornagain.model.tree import Grade, Tree
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.shap.text import drivers, tally
from bornagain.runtime.phrases import counted, percent, percents
from bornagain.study.report.contents import ReportContents
from bornagain.text.conditions import class_word, label_text
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.guarantee import forest_text, reading_text
from bornagain.text.shares import rows_text, share_text

_NAMED_CLASSES = 4
_MAIN_DRIVERS = 5

GRADES = {
    Grade.PROVEN.value: "The model is proven to decide every such case the same way.",
    Grade.CLEAR.value: (
        "The model nearly always decides such cases the same way. That is an estimate, not a proof."
    ),
    Grade.CLOSE_CALL.value: "The model may well decide this case otherwise, so ask the model.",
}

HOW_CHECKED = {
    Status.IDENTICAL: (
        "This is a proof and not a test on examples. A checker that is separate from the search "
        "took each leaf in turn, and showed that the forest gives that leaf's class to every case "
        "that can reach it."
    ),
    Status.ON_DATA: (
        "The tree was made to give the forest's class to every row of the data that it was made "
        "with. Nothing is proven about other cases."
    ),
    Status.APPROXIMATE: "There is no proof for the tree as a whole: read it as a summary.",
    Status.UNVERIFIED: "There is no proof. Convert again with more time to get one.",
}


@dataclass(frozen=True)
class GradeShare:
    """The rows in clear leaves, or those in close calls: their share, and the agreement on them."""

    is_clear: bool
    share: float
    share_text: str
    agreement_text: str


@dataclass(frozen=True)
class MainDriver:
    """`length` is its mean SHAP value as a share of the largest, and `trend` its way in words."""

    name: str
    length: float
    trend: str

    @property
    def arrow(self) -> str:
        return "↑" if "raise" in self.trend else "↓" if self.trend else ""


def what_is_decided(subject: Subject, assessment: Assessment | None) -> str:
    """The report's opening: the model's possible answers, and how often it gives one of them."""
    tree, cutoff = subject.tree, subject.tree.claim.cutoff
    names = [f"“{label_text(label)}”" for label in tree.classes]
    if len(names) > _NAMED_CLASSES:
        answers = f"one of {len(names):,} {class_word(cutoff, plural=True)}"
    else:
        answers = " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    features = counted(len(tree.domain), "feature")
    rule = f", with {cutoff_text(cutoff, tree.classes)}" if cutoff and not cutoff.bands else ""
    text = f"From {features} of a case, the model decides {answers}{rule}."
    if assessment is not None and assessment.n_rows:
        rows = assessment.by_class["rows"].to_numpy()
        told = int(not (cutoff and cutoff.of_first)) if len(names) == 2 else int(rows.argmax())
        text += (
            f" It says {names[told]} for {percent(rows[told] / assessment.n_rows)} of "
            f"{rows_text(assessment.n_rows, assessment.share.rows)}."
        )
    if tree.claim.vote or tree.claim.first_trees:
        text += f" In this report, “the model” means {forest_text(tree.claim, tree.classes)}."
    return text


def proof_scope(tree: Tree) -> str:
    """What follows the word "Proven", with any reservation that a reader must not miss."""
    where = ", within a region" if tree.region.narrowed else ""
    return f"to match the model {reading_text(tree.claim)}".rstrip() + where


def tree_heading(subject: Subject) -> str:
    tree, forest = subject.tree, subject.forest
    model = "The model" if forest is None else f"The model's {counted(forest.n_trees, 'tree')}"
    verb = "as" if tree.claim.status is Status.IDENTICAL else "summed up in"
    return f"{model}, {verb} one tree of {leaves_text(tree)}"


def leaves_text(tree: Tree) -> str:
    return counted(tree.n_leaves, "leaf", "leaves")


def grade_shares(tree: Tree, assessment: Assessment | None) -> list[GradeShare]:
    """Empty unless the tree's leaves were graded, and without a part that no row reaches."""
    if assessment is None or not tree.is_graded or tree.claim.status is Status.IDENTICAL:
        return []
    table = assessment.by_leaf
    close = table[table["grade"] == Grade.CLOSE_CALL.value]
    n_close, n_wrong = int(close["rows"].sum()), int(close["disagreements"].sum())
    shares = [assessment.clear_share, n_close / assessment.n_rows]
    agreements = [assessment.clear_agreement, 1 - n_wrong / n_close if n_close else None]
    parts = zip((True, False), shares, percents(shares), agreements, strict=True)
    return [
        GradeShare(is_clear, share, text, percent(agreement, 1))
        for is_clear, share, text, agreement in parts
        if agreement is not None
    ]


def weakest_class(assessment: Assessment | None) -> str:
    """The model's answer that the tree misses most often, which a high agreement can hide."""
    if assessment is None or assessment.agreement == 1:
        return ""
    table = assessment.by_class.reset_index(drop=True)
    label = int(table["agreement"].idxmin())
    rows, missed = (int(table[column][label]) for column in ("rows", "disagreements"))
    return (
        f"It is weakest where the model says “{label_text(assessment.classes[label])}”: there it "
        f"differs on {missed:,} of {counted(rows, 'row')}."
    )


def main_drivers(shap: ShapValues | None) -> list[MainDriver]:
    found = [] if shap is None else drivers(shap)[:_MAIN_DRIVERS]
    return [MainDriver(each.name, each.mean / found[0].mean, each.trend) for each in found]


def drivers_note(shap: ShapValues) -> str:
    note = f"A longer bar moves the model more, on average over {tally(shap)}."
    if not any(driver.trend for driver in main_drivers(shap)):
        return note
    if shap.toward is None:
        return f"{note} A higher value mostly raises (↑) or lowers (↓) the prediction."
    toward = label_text(shap.toward)
    return f"{note} A higher value mostly makes “{toward}” more (↑) or less (↓) likely."


def accuracy_text(assessment: Assessment) -> str:
    assert assessment.accuracy_share is not None
    return f"Both have {share_text(assessment.accuracy_share, 'accuracy')}."


def what_is_held(contents: ReportContents) -> str:
    """What someone who is sent the file gets with it."""
    rows = "some rows" if contents.subject.with_rows else "no row"
    if contents.cases and not contents.subject.with_rows:
        rows = "the single cases that it shows, but no other row"
    model = "the whole model" if contents.with_model else "not the model itself"
    return f"It holds {rows} of the data, and {model}."
