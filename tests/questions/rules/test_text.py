from dataclasses import replace

import pytest

from bornagain import Reason
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.rules import Reach, Rule, Rules
from tests.exports.trees import MIXED

WHEN = {"length": (0.123456789, None), "visits": (2, 5), "island": ["Dream", "Biscoe"]}
RULE = Rule("yes", Region.parse(MIXED, WHEN))
TEXT = "yes if length ≥ 0.123456789 and 2 ≤ visits ≤ 5 and island is (Biscoe or Dream)"
RULES = Rules(
    (RULE,), ("no", "yes"), Region.whole(MIXED), Claim(Status.IDENTICAL), Reach((1, 9), (8,), (8,))
)


def test_a_list_names_its_rows_its_domain_and_the_class_without_a_rule():
    assert str(RULES).splitlines() == [
        "1 proven rule covers 80.0% of the 10 rows of the data.",
        f" 1. {TEXT}",
        "    (8 rows)",
        "Each rule gives the class of the forest wherever its conditions hold, for every input "
        "with no unseen category and no missing value except in weight, island. Where no rule "
        "applies, ask the forest.",
        "Rules for no: none found. One may still exist.",
    ]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"stopped": "time"}, "cut short by the time limit"),
        ({"stopped": "cancelled"}, "cut short by a request to stop"),
        ({"claim": Claim(from_file=True)}, "the forest as read from the file"),
        ({"claim": Claim(vote="hard", first_trees=(2, 9))}, "hard vote of the first 2 of the"),
        ({"reach": Reach((90, 9), (8,), (8,))}, "Shallower trees allow more"),
        ({"reach": Reach((0, 9), (8,), (8,))}, "gives that to no row of the data"),
        ({"rules": (), "reach": Reach((1, 9), (), ())}, "No proven rule was found"),
        ({"region": Region.parse(MIXED, {"visits": (2, 5)})}, "apply only where 2 ≤ visits ≤ 5"),
    ],
)
def test_every_reservation_is_stated(changes, said):
    assert said in str(replace(RULES, **changes)) and said not in str(RULES)


def test_a_long_list_prints_briefly():
    long = replace(RULES, rules=(RULE,) * 50, reach=Reach((0, 50), (1,) * 50, (1,) * 50))
    assert "and 38 more rules" in str(long) and len(str(long).splitlines()) < 30


def test_a_rule_has_its_exact_bounds_and_a_reason_says_that_its_own_are_rounded():
    assert str(RULE).startswith(f"The forest provably says {TEXT}. Proven on the forest, for every")
    assert repr(RULE) == f"<Rule: {TEXT}>"
    reason = Reason("no", Region.parse(MIXED, {"length": (None, 2.450000047683716)}))
    assert repr(reason) == "<Reason: no if length ≤ 2.45>"
    assert "rounded" in str(reason) and "rounded" in reason._repr_html_()
