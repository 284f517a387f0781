"""`bornagain rules`: a few short rules under which a model provably decides one way."""

from argparse import Namespace
from functools import partial
from typing import Any

from bornagain.cli.outputs import check_writable, write_all
from bornagain.cli.signals import cancel_on_interrupt
from bornagain.cli.tables import load_study, parse_within
from bornagain.cli.terminal import progress_bar, show, show_json
from bornagain.model.rules import Rule
from bornagain.model.shares import RowKind
from bornagain.questions.rules import formats
from bornagain.questions.rules import text as words
from bornagain.questions.rules.api import find_rules
from bornagain.questions.rules.coverage import Coverage
from bornagain.questions.rules.listing import Listing
from bornagain.study.rules import listing_of
from bornagain.text.conditions import region_text


def run(options: Namespace) -> int:
    for output in options.output:
        formats.check_ending(output)
        check_writable(output, [options.model, options.data, options.test_data])
    study = load_study(options, options.data, options.test_data)
    within = parse_within(options.within, study.forest.domain)
    with cancel_on_interrupt() as cancel, progress_bar(options.time_limit, "") as progress:
        rules = find_rules(
            study.forest,
            study.frame(study.train),
            options.max_rules,
            options.max_features,
            within,
            options.time_limit,
            progress=progress,
            cancel=cancel,
            random_state=options.seed,
            give_up=options.give_up,
        )
    listing = listing_of(study, rules)
    write_all(partial(formats.write, listing), options.output, "list of rules")
    if options.json:
        show_json(_facts(listing))
        return 0
    lines = words.summary(rules, *listing.coverages, most=12 if options.output else None)
    lines += ["For the longer search, add --no-give-up."] * rules.gave_up
    show(*lines, *words.class_shares(rules, listing.coverage), "", _ending(options.output))
    return 0


def _ending(outputs: list[str]) -> str:
    if outputs:
        return f"Written to {', '.join(outputs)}."
    return "To keep the rules, add -o rules.json. For a report, add -o rules.html."


def _facts(listing: Listing) -> dict[str, Any]:
    rules, counted = listing.rules, {each.kind: _counts(each) for each in listing.coverages}
    said = {rule.prediction for rule in rules}
    return {
        "rules": [_rule_facts(rule) for rule in rules],
        "guarantee": " ".join(words.promise(rules)),
        "region": region_text(rules.region) or None,
        "none_found": [label for label in rules.classes if label not in said],
        "stopped": rules.stopped,
        "gave_up": rules.gave_up,
        "training": counted.get(RowKind.TRAINING),
        "test": counted.get(RowKind.TEST),
        "notes": [*listing.notes, *words.reservations(rules, listing.coverage)],
    }


def _rule_facts(rule: Rule) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [*map(plain, value)]
        return value if value == value else None  # JSON has no NaN

    return {
        "prediction": rule.prediction,
        "ranges": {name: plain(value) for name, value in rule.ranges.items()},
        "conditions": words.conditions_of(rule.region),
    }


def _counts(coverage: Coverage) -> dict[str, Any]:
    return {
        "rows": coverage.n_rows,
        "coverage": coverage.share,
        "inside": coverage.inside,
        "added": coverage.added,
        "accuracy": [share and share.value for share in coverage.accuracy],
    }
