from dataclasses import replace

import numpy as np

from bornagain.questions.slices.plane import outline
from bornagain.ui.explain.case import Case
from bornagain.ui.rules.state import RuleState
from bornagain.ui.slices.view import View
from tests.ui.visitor import as_read


def state_of(visitor):
    return RuleState.current(visitor.workspace, visitor.study)


def test_a_rule_shows_its_rows_and_is_outlined_and_named_on_other_pages(visit):
    visitor = visit("rules")
    rules, test = state_of(visitor).listing.rules, visitor.study.test
    covered = np.any([rule.region.contains(test.X) for rule in rules], axis=0)
    assert f"cover {covered.mean():.1%} of {len(test)} test rows: wherever a rule" in visitor.text
    visitor.app.button(key="rule-1").click()
    inside = rules[1].region.contains(test.X)
    assert visitor.run().app.dataframe[0].value.index.tolist() == test.numbers[inside].tolist()
    assert f"{inside.sum()} test rows" in as_read(visitor.app.button(key="rule-1").label)

    assert "Rule 2 is outlined" in visitor.click("Outline in Slices").go("slices").text
    plane = View.current(Case.current(visitor.workspace, visitor.study)).plane
    x, y = (axis.positions(plane.case[[axis.index]])[0] for axis in plane.axes)
    assert any(a <= x <= b and c <= y <= d for a, b, c, d in outline(plane, rules[1].region))
    first = rules.apply(plane.case[None])[0] + 1
    labels = [each.label for each in visitor.go("explain").app.expander]
    assert f"Proven rule {first} covers this case too" in labels


def test_a_rule_of_ones_own_is_refuted_then_proven_and_joins_the_list(visit):
    visitor = visit("rules")
    visitor.widget("Show").set_value("Your own rule")
    assert "Counterexample." in visitor.run().click("Check this rule").text
    visitor.widget("if these features").set_value(["bill length (mm)", "flipper length (mm)"])
    visitor.run()
    for field, high in zip(visitor.app.number_input[1::2], (36, 185), strict=True):
        field.set_value(high)
    assert "Counterexample." not in visitor.run().text
    assert "Proven:" in visitor.click("Check this rule").text
    own = state_of(visitor.click("Add to the list")).listing.rules[-1]
    assert own.ranges == {"bill length (mm)": (None, 36), "flipper length (mm)": (None, 185)}
    visitor.app.number_input[0].set_value(40)
    assert "From is above to" in visitor.run().text and "Proven:" not in visitor.text


def test_a_search_that_gave_up_says_so_and_offers_the_longer_one(visit):
    visitor = visit("rules")
    job = state_of(visitor).job
    assert "ended early" not in visitor.text
    job.value = replace(job.value, gave_up=True)
    assert "ended early" in visitor.run().text
    assert "ended early" not in visitor.click("Search longer").text
    assert state_of(visitor).job is not job and not state_of(visitor).limits.give_up


def test_a_check_without_the_time_to_finish_is_undecided_and_adds_no_rule(visit):
    visitor = visit("rules")
    state = state_of(visitor)
    state.edit(state.listing.rules[0])
    state.set_limit("time_limit", 1e-9)
    text = visitor.run().click("Check this rule").text
    assert "**Undecided.**" in text and "Proven:" not in text and "Counterexample." not in text
    assert "Add to the list" not in [button.label for button in visitor.app.button]
