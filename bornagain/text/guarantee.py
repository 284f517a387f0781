"""A result's guarantee and its record, in the words that every part of the product uses."""

from collections.abc import Sequence

from bornagain.model.features import Label
from bornagain.model.guarantee import Claim, Status
from bornagain.model.record import Pairs, Provenance
from bornagain.model.region import LARGEST, Region
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import percent
from bornagain.text.conditions import Wording, class_word, one_line, region_text
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.shares import rows_text

_NAMED = 3  # features in a sentence; more are only counted
_SMALLER = {
    "depth": "is shallower",
    "leaves": "has fewer leaves",
    "depth-leaves": "is shallower, or as shallow with fewer leaves",
}


def label(tree: Tree, *, with_scope: bool = True) -> str:
    """Such as "Identical, proven smallest". Programs compare this with its released wording."""
    claim = tree.claim
    text = claim.status.capitalize()
    notes = [f"{claim.vote} vote"] if claim.vote else []
    notes += [cutoff_text(claim.cutoff, tree.classes)] if claim.cutoff else []
    if claim.first_trees:
        notes.append("first {:,} of {:,} trees".format(*claim.first_trees))
    if claim.status is Status.IDENTICAL:
        if tree.region.narrowed:
            text += " within a region"
        if claim.smallest:
            text += ", proven smallest"
            notes += _among(tree) if with_scope else []
    notes += [reading_text(claim)] if claim.why_unchecked else []
    return f"{text} ({'; '.join(notes)})" if notes else text


def meaning(tree: Tree) -> str:
    """What the label means and how it was checked, in a sentence or two."""
    claim, forest = tree.claim, forest_text(tree.claim, tree.classes)
    if claim.status is Status.ON_DATA:
        text = (
            f"The tree gives the same {class_word(claim.cutoff)} as {forest} on every row that it "
            "was made with. Elsewhere it may differ"
        )
        if (share := claim.agreement) is None:
            return f"{text}."
        rows = rows_text(share.n_rows, share.rows)
        return f"{text}: it agreed on {percent(share.value, 1)} of {rows}."
    if claim.status is Status.UNVERIFIED:
        return f"The tree was built to match {forest}, but the check did not finish."
    if claim.status is Status.APPROXIMATE:
        if (share := claim.agreement) is None:
            return f"The tree may differ from {forest}. Its agreement has not been measured."
        rows = rows_text(share.n_rows, share.rows)
        return f"The tree agreed with {forest} on {percent(share.value, 1)} of {rows}."
    text = f"An independent check proved that the tree matches {forest} on {domain_text(tree)}."
    if claim.smallest:
        text += f" The search proved that no such tree {_SMALLER[claim.smallest]}{scope(tree)}."
    floors = tree.domain.input_types.floors
    if partial := [tree.feature_names[index] for index, floor in floors if floor > -LARGEST]:
        text += (
            f" A step of the Pipeline is undefined for low values of {_some(partial)}. Where the "
            "model refuses a row for that, the tree's answer means nothing."
        )
    return text


def forest_text(claim: Claim, classes: tuple[Label, ...] = ()) -> str:
    """The forest that a claim is about, such as "the forest's hard vote"."""
    text = f"the forest's {claim.vote} vote" if claim.vote else "the forest"
    if claim.first_trees:
        trees = "the first {:,} of the forest's {:,} trees".format(*claim.first_trees)
        text = f"the {claim.vote} vote of {trees}" if claim.vote else trees
    text += f" with {cutoff_text(claim.cutoff, classes)}" if claim.cutoff else ""
    return f"{text} {reading_text(claim)}".rstrip()


def reading_text(claim: Claim) -> str:
    """The reservation for a model that could not be run to check how it was read, or ""."""
    if claim.unchecked and claim.why_unchecked:
        return f"as read, since {claim.why_unchecked}"
    return "as read from the file" if claim.from_file else "as read" if claim.unchecked else ""


def domain_text(tree: Tree | Rules) -> str:
    """The inputs that a tree or rules are about, such as "every input with no missing value"."""
    return inputs_text(tree.region)


def inputs_text(region: Region) -> str:
    features = region.domain.features
    closed = [feature.name for feature in features if feature.categories and not feature.other]
    opened = [feature.name for feature in features if feature.other]
    limits = ["no unseen category" + (f" in {_some(closed)}" if opened else "")] if closed else []
    may_miss = [feature.name for feature in features if feature.missing]
    required = [feature.name for feature in features if not feature.missing]
    if not may_miss:
        limits.append("no missing value")
    elif 0 < len(required) <= _NAMED < len(may_miss):
        limits.append(f"no missing value in {_some(required)}")
    elif required:
        limits.append(f"no missing value except in {_some(may_miss)}")
    input_types = region.domain.input_types  # a scaler computes in the type of its input
    number_type = "float32 " if input_types.narrow else "float64 " if input_types.scaled else ""
    where = f"every {number_type}input" + (" in its region" if region.narrowed else "")
    text = f"{where} with {' and '.join(limits)}" if limits else where
    return text + ", unseen categories included" * (bool(opened) and not closed)


def _some(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= _NAMED else f"{len(names)} of its features"


def scope(tree: Tree) -> str:
    """Among which trees this one is smallest, as " (among trees ...)". Else it is empty."""
    return "".join(f" ({note})" for note in _among(tree)) if tree.claim.smallest else ""


def _among(tree: Tree) -> list[str]:
    pairs = list(zip(tree.domain.features, tree.region.spans, strict=True))
    limits, spans = [], [span for feature, span in pairs if not feature.native]
    if tree.claim.max_depth is not None:
        limits.append(f"of depth at most {tree.claim.max_depth}")
    if any(span.missing and span.has_values for span in spans):
        limits.append("with missing values ordered first")
    if spans_encoded := any(len(span.codes or ()) > 1 for span in spans):
        limits.append("over the encoded category columns")
    ordered = [tree.feature_names[index] for index, _ in tree.claim.orders]
    native = {f.name for f, span in pairs if f.native and len(span.codes or ()) > 1}
    if ordered:
        limits.append(f"with the categories of {_some(ordered)} cut in one fixed order")
    if native - set(ordered):
        some = f" of {_some(sorted(native - set(ordered)))}" if ordered or spans_encoded else ""
        limits.append(f"that test any set of categories{some}")
    return [f"among trees {', '.join(limits)}"] if limits else []


def guarantee_lines(tree: Tree) -> list[str]:
    """A tree's guarantee, what it means and where it holds."""
    return [*map(one_line, [f"Guarantee: {tree.guarantee}.", meaning(tree), *region_notes(tree)])]


def region_notes(tree: Tree, wording: Wording | None = None) -> list[str]:
    where = region_text(tree.region, wording)
    return [f"This tree decides only where {where}."] if where else []


def when_text(conditions: Sequence[str]) -> str:
    """Such as "if x ≤ 1 and y > 2"."""
    return f"if {' and '.join(conditions)}" if conditions else "always"


def record_lines(record: Provenance) -> dict[str, str]:
    """By title, without what was not recorded."""
    lines = {
        "Made on": f"{record.date.isoformat()} (UTC)",
        "Model's fingerprint": record.model,
        "Data's fingerprint": record.data,
        "Test rows' fingerprint": record.test_data,
        "Settings": _listed(record.settings, " = "),
        "Versions": _listed(record.versions, " "),
    }
    return {title: text for title, text in lines.items() if text}


def _listed(pairs: Pairs, between: str) -> str:
    return ", ".join(between.join(pair) for pair in pairs)
