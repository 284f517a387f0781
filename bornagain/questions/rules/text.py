"""Proven rules in words. Bounds are printed exactly: the printed rule is the proven one."""

from bornagain.model.region import Region
from bornagain.model.rules import Reason, Rule, Rules
from bornagain.questions.answers import orders_in
from bornagain.questions.rules.coverage import Coverage
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import Wording, class_word, label_text, one_line, region_text
from bornagain.text.guarantee import domain_text, forest_text, inputs_text, when_text
from bornagain.text.shares import rows_text, share_text

_RULES_PRINTED = 12
_LITTLE = 0.5  # of the rows

_CUT_SHORT = {
    "time": "the time limit",
    "memory": "a lack of memory",
    "cancelled": "a request to stop",
}
_GAVE_UP = (
    "The search ended early, because it was covering almost no rows. A longer one may cover a "
    "little more."
)
_SIMPLER_MODELS = (
    "Shallower trees allow more. On the Adult census table, ten rules of six features cover about "
    "80% of held-out rows for a random forest of depth 8 with 5 rows a leaf, 55% for boosted trees "
    "of depth 4, and 20% for fully grown trees."
)


def conditions_of(region: Region, given: Region | None = None) -> list[str]:
    """A rule's conditions, exactly, but for those that only repeat `given`."""
    return Wording(region.domain).exact_at(region).conditions(region, given)


def rule_text(rule: Rule, given: Region | None = None) -> str:
    """Such as "approve if age ≥ 30 and home is (owned or rented)"."""
    conditions = conditions_of(rule.region, given)
    when = "everywhere in the region" if rule.region.narrowed else "always"
    return f"{label_text(rule.prediction)} {when_text(conditions) if conditions else when}"


def counted_on(rules: Rules, coverage: Coverage) -> str:
    """The rows behind a figure, such as "250 test rows in the region"."""
    where = " in the region" * bool(rules.region.narrowed)
    if coverage.kind is None and (n_all := rules.reach.sampled_from):
        return f"a sample of {coverage.n_rows:,} of the {n_all:,} rows of the data{where}"
    if coverage.kind is None:
        return f"the {counted(coverage.n_rows, 'row')} of the data{where}"
    return rows_text(coverage.n_rows, coverage.kind) + where


def headline(rules: Rules, *coverages: Coverage) -> str:
    """Such as "3 proven rules cover 64.0% of 250 test rows."."""
    if not len(rules):
        return "No proven rule was found."
    shares = [f"{percent(c.share, 1)} of {counted_on(rules, c)}" for c in coverages if c.n_rows]
    listed = counted(len(rules), "proven rule")
    verb = "covers" if len(rules) == 1 else "cover"
    return f"{listed} {verb} {', and '.join(shares)}." if shares else f"{listed}."


def plain_answer(rules: Rules, coverage: Coverage) -> str:
    """The headline for a newcomer, with one figure and what it means."""
    if not len(rules) or not coverage.n_rows:
        return headline(rules)
    share = f"{percent(coverage.share, 1)} of {counted_on(rules, coverage)}"
    verb = "covers" if len(rules) == 1 else "cover"
    return (
        f"{counted(len(rules), 'proven rule')} {verb} {share}: wherever a rule applies, the forest "
        "is certain to give that rule's answer."
    )


def promise(rules: Rules) -> list[str]:
    """What is proven, of which forest, and where."""
    forest = forest_text(rules.claim, rules.classes)
    lines = [
        f"Each rule gives the {class_word(rules.claim.cutoff)} of {forest} "
        f"wherever its conditions hold, for {domain_text(rules)}. "
        "Where no rule applies, ask the forest."
    ]
    if where := region_text(rules.region):
        lines.append(f"The rules apply only where {where}.")
    return lines + orders_in([rules.region, *(rule.region for rule in rules)])


def reservations(rules: Rules, coverage: Coverage) -> list[str]:
    """What the list lacks, and what would allow more."""
    lines = classes_without_rule(rules)
    if rules.gave_up:
        lines.append(_GAVE_UP)
    elif rules.stopped:
        lines.append(
            f"The search was cut short by {_CUT_SHORT[rules.stopped]}, so a longer one may cover "
            "more." + " Every rule is proven all the same." * bool(len(rules))
        )
    return lines + advice(rules, coverage)


def classes_without_rule(rules: Rules) -> list[str]:
    said = {rule.prediction for rule in rules}
    lacking = list(zip(rules.classes, rules.reach.by_class, strict=True))
    lines, rows = [], "sample" if rules.reach.sampled_from else "data"
    for given, why in (
        (True, "One may still exist."),
        (False, f"The forest gives that to no row of the {rows}."),
    ):
        names = [label_text(c) for c, n_rows in lacking if c not in said and bool(n_rows) == given]
        if names:
            lines.append(f"Rules for {', '.join(names)}: none found. {why}")
    return lines


def advice(rules: Rules, coverage: Coverage) -> list[str]:
    if not coverage.n_rows or coverage.share >= _LITTLE or rules.stopped == "cancelled":
        return []
    more = "More rules may cover more."
    if rules.max_features is not None and rules.max_features < len(rules.domain):
        more = "More rules or more features in each rule may cover more."
    return [f"Little of this forest was proven. {more} {_SIMPLER_MODELS}"]


def class_shares(rules: Rules, coverage: Coverage) -> list[str]:
    """How much of each of the forest's answers is covered, and how often it is right there."""
    lines, rows = [], counted_on(rules, coverage)
    shares = [
        f"{percent(covered / n_rows)} of the {n_rows:,} that get {label_text(label)}"
        for label, (covered, n_rows) in zip(rules.classes, coverage.by_class, strict=False)
        if n_rows
    ]
    if shares and len(rules):
        lines.append(f"Of {rows}, the rules cover {', and '.join(shares)}.")
    if (under := coverage.covered_accuracy) is not None:
        text = f"The forest has {share_text(under, 'accuracy')} under a rule"
        if (other := coverage.other_accuracy) is not None:
            text += f", and {percent(other.value, 1)} on the other {other.n_rows:,}"
        lines.append(f"{text}.")
    return lines


def evidence(coverage: Coverage, place: int) -> str:
    """Such as "120 test rows, 80 under no earlier rule, forest right on 95.0%"."""
    inside, added = coverage.inside[place], coverage.added[place]
    facts = [counted(inside, "row") if coverage.kind is None else rows_text(inside, coverage.kind)]
    if added != inside:
        facts.append(f"{added:,} under no earlier rule")
    if (share := coverage.accuracy[place]) is not None:
        some = f" of the {share.n_rows:,} with a known outcome" * (share.n_rows != inside)
        facts.append(f"forest right on {percent(share.value, 1)}{some}")
    return ", ".join(facts)


def summary(rules: Rules, *coverages: Coverage, most: int | None = _RULES_PRINTED) -> list[str]:
    """The list as it is printed. Each rule is counted on the first of `coverages`."""
    lines = [headline(rules, *coverages)]
    for place, rule in enumerate(rules[:most]):
        lines.append(f"{place + 1:>2}. {rule_text(rule, rules.region)}")
        lines.append(f"    ({evidence(coverages[0], place)})")
    if more := len(rules) - len(rules[:most]):
        lines.append(f"... and {counted(more, 'more rule')}.")
    lines += promise(rules) if len(rules) else []
    return [*map(one_line, lines + reservations(rules, coverages[0]))]


def rules_str(rules: Rules) -> str:
    hint = ["For the longer search, pass give_up=False."] * rules.gave_up
    return "\n".join(summary(rules, Coverage.recorded(rules)) + hint)


def said_of(rule: Rule) -> tuple[list[str], str]:
    """The conditions of a rule or a reason that stands alone, and a note on their digits."""
    exact = conditions_of(rule.region)
    if not isinstance(rule, Reason):
        return exact, ""
    if (region := rule.rounded) is not None:
        wording = Wording(region.domain).exact_at(region)
        return [wording.condition(index, region.spans[index]) for index in rule.ranking], ""
    short = Wording(rule.region.domain).conditions(rule.region)
    return short, "Bounds are rounded here; `ranges` has them exactly." * (short != exact)


def scope_text(rule: Rule) -> str:
    """Of a rule or a reason that stands alone: which forest and inputs it is proven for."""
    about, stopped = (rule.about, rule.stopped) if isinstance(rule, Reason) else (None, None)
    forest = "the forest" if about is None else forest_text(about)
    inputs = inputs_text(Region.whole(rule.region.domain))
    lines = [f"Proven on {forest}, for {inputs}.", *orders_in([rule.region])]
    if stopped:
        lines.append(
            f"The search was cut short by {_CUT_SHORT[stopped]}, so a longer one may find a "
            "shorter reason."
        )
    return " ".join(lines)


def rule_str(rule: Rule) -> str:
    conditions, note = said_of(rule)
    text = f"The forest provably says {label_text(rule.prediction)} {when_text(conditions)}."
    return one_line(" ".join(filter(None, [text, note, scope_text(rule)])))


def rule_repr(rule: Rule) -> str:
    when = when_text(said_of(rule)[0])
    return one_line(f"<{type(rule).__name__}: {label_text(rule.prediction)} {when}>")
