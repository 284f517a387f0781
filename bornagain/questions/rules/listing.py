"""What an export of rules is made from, and the rules as text and as CSV."""

import csv
import io
from dataclasses import dataclass, replace

from bornagain.exports.tables import inert
from bornagain.model.features import Label
from bornagain.model.naming import renamed_rules
from bornagain.model.rules import Rules
from bornagain.questions.rules import text as words
from bornagain.questions.rules.coverage import Coverage
from bornagain.text.conditions import label_text, one_line
from bornagain.text.direction import plain
from bornagain.text.guarantee import when_text


@dataclass(frozen=True, eq=False)
class Listing:
    """Rules with their figures. `source` names the forest, and `notes` say how rows were read.

    Each rule is counted on the first of `coverages`: the test rows, if there are any.
    """

    rules: Rules
    coverages: tuple[Coverage, ...]
    source: str = ""
    notes: tuple[str, ...] = ()
    own_classes: tuple[Label, ...] = ()  # the model's, if the rules have the user's names for them

    @property
    def program(self) -> "Listing":
        """For files that are run or reloaded, and so must answer as the model does."""
        own = self.own_classes
        return replace(self, rules=renamed_rules(self.rules, own), own_classes=()) if own else self

    @classmethod
    def recorded(cls, rules: Rules) -> "Listing":
        return cls(rules, (Coverage.recorded(rules),))

    @property
    def coverage(self) -> Coverage:
        return self.coverages[0]

    @property
    def headline(self) -> str:
        return words.headline(self.rules, *self.coverages)

    @property
    def heading(self) -> list[str]:
        """The lines with which every export opens."""
        return [*map(one_line, [self.headline, *words.promise(self.rules)])]


def listing_text(listing: Listing) -> str:
    """Each rule holds by itself: its conditions include the region's."""
    rules, coverage = listing.rules, listing.coverage
    lines = [
        *listing.heading,
        *words.class_shares(rules, coverage),
        *words.reservations(rules, coverage),
    ]
    for place, rule in enumerate(rules):
        conditions = words.conditions_of(rule.region)
        lines += ["", f"Rule {place + 1} ({words.evidence(coverage, place)})"]
        lines += [f"  {'and' if at else 'if':<4} {text}" for at, text in enumerate(conditions)]
        lines.append(f"  {'then' if conditions else 'always'} {label_text(rule.prediction)}")
    return "".join(one_line(line) + "\n" for line in lines)


def listing_csv(listing: Listing) -> str:
    rules, coverage = listing.rules, listing.coverage
    file = io.StringIO()
    file.write("\N{BYTE ORDER MARK}")  # without it, Excel misreads "≤"
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    figures = ["rows", "rows added", "share so far", "accuracy", "counted on"]
    writer.writerow(["rule", "conditions", "class", *figures, "guarantee"])
    rows, promise = words.counted_on(rules, coverage), " ".join(words.promise(rules))
    for place, (rule, so_far) in enumerate(zip(rules, coverage.curve[1:], strict=True)):
        label, right = rule.prediction, coverage.accuracy[place]
        said = inert(plain(label_text(label))) if isinstance(label, str | bool) else label
        counts = coverage.inside[place], coverage.added[place]
        shares = round(so_far, 6), right and round(right.value, 6)
        when = when_text(words.conditions_of(rule.region))
        writer.writerow([place + 1, when, said, *counts, *shares, rows, promise])
    return file.getvalue()
