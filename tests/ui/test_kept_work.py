"""What a visitor has made outlasts a change of setting wherever it still holds."""

import asyncio
import io
import tempfile

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from starlette.requests import Request

import bornagain
from bornagain.model.rules import Rule
from bornagain.study.saved.file import open_study, save_study
from bornagain.ui.rules.state import RuleState
from bornagain.ui.studies.files import study_file_name
from bornagain.ui.studies.gathering import gather

_DICE = np.random.default_rng(0)
TABLE = pd.DataFrame({name: _DICE.integers(0, 10, 300) for name in ("a", "b", "c")})
TABLE["other"] = (TABLE.a <= 4).astype(int)
TABLE["label"] = (TABLE.a > 4).astype(int)


def with_table(visit):
    """One full-grown tree on the feature a alone says 1 exactly where a is above 4.5."""
    visitor = visit("forest", wait=False)
    visitor.widget("Start from").set_value("Your table")
    visitor.run().upload("A table", "rows.csv", TABLE.to_csv(index=False).encode())
    visitor.widget("Target").set_value("label")
    return change(visitor.run(), "Features", ["a"])


def change(visitor, label, value):
    visitor.widget(label).set_value(value)
    return visitor.run()


def open_menu(visitor, name):
    """AppTest forgets that a menu is open, so this opens it before each run from now on."""
    run = type(visitor.app).run

    def run_with_menu():
        visitor.app.session_state[f"{name}-menu"] = True
        return run(visitor.app)

    visitor.app.run = run_with_menu
    return visitor.run()


def name_classes(visitor, *names):
    open_menu(visitor, "names")
    fields = [field for field in visitor.app.text_input if field.label.startswith("Name of")]
    for field, name in zip(fields, names, strict=True):
        field.set_value(name)
    return visitor.click("Use these names")


def add_rule(visitor, label, within):
    rule = Rule(label, visitor.study.forest.within(within)[1])
    RuleState.current(visitor.workspace, visitor.study).add(rule)


def own_rules(visitor):
    return [(rule.prediction, rule.ranges) for rule in visitor.workspace.own_rules]


def buttons(visitor):
    return [button.label for button in visitor.app.button]


def test_names_rules_and_findings_that_still_hold_are_kept_without_a_word(visit):
    visitor = with_table(visit)
    add_rule(visitor, 1, {"a": (7, None)})
    name_classes(visitor.go("audit").click("Add to the report"), "no", "yes")
    [before] = visitor.workspace.findings.values()

    change(change(visitor.go("forest"), "Number of trees", 4), "Test share", 50)
    assert visitor.study.forest.classes == ("no", "yes") and visitor.study.forest.n_trees == 4
    assert own_rules(visitor) == [("yes", {"a": (7, None)})]
    [after] = visitor.workspace.findings.values()
    assert (after.feature, after.holds, after.classes) == ("a", False, ("no", "yes"))
    assert (before.affected.n_rows, after.affected.n_rows) == (60, len(visitor.study.test))
    assert tuple(visitor.study.forest.decide(after.witness.rows)) == after.witness.labels
    assert "Discard these" not in buttons(visitor)
    saved = open_study(save_study(gather(visitor.workspace, visitor.study), True), "x")
    assert len(saved.findings) == 1


@pytest.mark.parametrize("page", ["forest", "rules"])
def test_what_no_longer_holds_is_named_and_undo_brings_it_back(visit, page):
    visitor = with_table(visit)
    add_rule(visitor, 1, {"a": (7, None)})
    name_classes(visitor, "no", "yes")
    source = visitor.workspace.source

    change(visitor, "Target", "other").go(page)  # the same labels, with the opposite meaning
    assert visitor.study.forest.classes == (0, 1) and not own_rules(visitor)
    assert "3 parts of your work do not fit" in visitor.text
    assert "The name yes for 1" in visitor.text and "Your rule" in visitor.text

    visitor.click("Undo the change").go("forest")
    assert visitor.workspace.source == source and visitor.widget("Target").value == "label"
    assert own_rules(visitor) == [("yes", {"a": (7, None)})]
    assert "Discard these" not in buttons(visitor)

    change(change(visitor, "Target", "other").click("Discard these"), "Target", "label")
    assert visitor.study.forest.classes == (0, 1) and not own_rules(visitor)


def test_a_finding_whose_verdict_changes_leaves_the_report(visit):
    visitor = change(with_table(visit), "Features", ["a", "b"])
    change(visitor.go("audit"), "Feature", 0).click("Add to the report")
    change(change(visitor.go("forest"), "Decision", "Cut-off"), "Cut-off", 0.0)
    assert len(set(visitor.study.forest.predict(TABLE[["a", "b"]]))) == 1  # so a is ignored
    assert not visitor.workspace.findings and "The finding in the report" in visitor.text
    assert len(change(visitor, "Decision", "Default").workspace.findings) == 1


def test_limits_and_rules_follow_their_features_to_other_places(visit):
    visitor = change(with_table(visit), "Features", ["a", "b", "c"])
    change(change(visitor.go("compare"), "Features to limit", ["b"]), "From", 2.0)
    change(visitor.go("rules"), "Maximum number of rules", 3)
    change(visitor.go("forest"), "Features", ["b", "c"])
    assert visitor.go("compare").workspace.options.within == (("b", (2.0, None)),)
    assert visitor.go("rules").widget("Maximum number of rules").value == 3

    change(visitor.go("forest"), "Features", ["a"])
    assert visitor.workspace.options.within == () and "The region's limit" in visitor.text
    visitor.click("Undo the change")
    assert visitor.go("compare").workspace.options.within == (("b", (2.0, None)),)


def test_removing_a_file_keeps_the_work_for_the_next_and_none_of_its_rows(visit):
    visitor = with_table(visit)
    name_classes(visitor.go("audit").click("Add to the report"), "no", "yes")
    visitor.go("forest").click("Remove")
    assert "Kept for the next forest" in visitor.text
    assert [getattr(item, "finding", None) for item in visitor.workspace.set_aside] == [None] * 3
    visitor.upload("A table", "rows.csv", TABLE[["a", "label"]].to_csv(index=False).encode())
    assert visitor.study.forest.classes == ("no", "yes") and len(visitor.workspace.findings) == 1


def test_reset_keeps_the_target(visit):
    visitor = change(change(with_table(visit), "Target", "other"), "Number of trees", 4)
    settings = visitor.click("Reset").workspace.source.settings
    assert (settings.target, settings.n_trees) == ("other", 10)
    change(change(visitor, "Start from", "A sample"), "Target", "island")
    settings = visitor.click("Reset").workspace.source.settings
    assert settings.target == "island" and "island" not in settings.features


def test_each_study_has_a_file_name_of_its_own(visit):
    def name(with_rows=True):
        return study_file_name(gather(visitor.workspace, visitor.study), with_rows)

    visitor = with_table(visit)
    names = [name(), name(False)]
    assert names[0].startswith("rows-csv-10-trees-") and visitor.run() and name() == names[0]
    for step in (
        lambda: change(visitor, "Seed", 1),
        lambda: name_classes(visitor, "no", "yes"),
        lambda: visitor.go("audit").click("Add to the report"),
    ):
        step()
        names.append(name())
    assert len(set(names)) == len(names)


def test_the_chosen_class_of_a_cut_off_reaches_the_forest_and_the_code(visit):
    X = TABLE[["b", "c"]]
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, TABLE.label)
    joblib.dump(model, stored := io.BytesIO())
    visitor = change(visit("forest", wait=False), "Start from", "Your model")
    visitor.upload("A trained model", "model.joblib", stored.getvalue())
    change(change(visitor, "Decision", "Cut-off"), "Cut-off", 0.45)
    change(visitor, "For the probability of", 0)
    expected = np.where(model.predict_proba(X)[:, 0] >= 0.45, 0, 1)
    assert (visitor.study.forest.predict(X) == expected).all()
    open_menu(visitor, "download").widget("What to download").set_value("Tree")
    assert "positive=0" in visitor.run().app.code[0].value

    change(
        change(visitor.go("forest"), "Start from", "A sample"), "Sample", "Picnic weather (2D toy)"
    )
    change(change(visitor, "Decision", "Cut-off"), "For the probability of", 0)
    open_menu(visitor, "download").widget("What to download").set_value("Tree")
    exec(visitor.run().app.code[0].value, names := {"bornagain": bornagain})
    for forest in (visitor.study.forest, names["forest"]):
        assert forest.cutoff.positive == forest.classes[0]


def test_a_large_upload_is_never_written_to_disk(visit, monkeypatch):
    visit("forest", wait=False)
    content = bytes(5 * 2**20)
    start = b'--x\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'

    async def receive():
        return {"type": "http.request", "body": start + content + b"\r\n--x--\r\n"}

    async def upload():
        scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=x")]}
        async with Request(scope, receive).form() as form:  # as Streamlit's route does
            return await form["f"].read()

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("A file was opened"))
    assert asyncio.run(upload()) == content


def test_labels_and_a_title_reach_every_page_and_outlast_a_setting(visit):
    visitor = visit("compare")
    visitor.widget("Features to limit").set_value(["island"])
    visitor.run().widget("island").set_value([0, 1])
    tree = visitor.run().panels["main"].tree
    gentoo = {"island": "Biscoe", "flipper length (mm)": (230, None), "bill length (mm)": (47, 50)}
    add_rule(visitor, "Gentoo", gentoo)
    open_menu(visitor, "names").widget("Title").set_value("Our penguins")
    edits = {0: {"Label": "Home"}, 1: {"Label": "Beak", "Unit": "mm"}}
    visitor.app.session_state[f"labels-{visitor.study.key}"] = {"edited_rows": edits}
    visitor.click("Use these names")
    assert visitor.panels["main"].tree.nodes is tree.nodes  # it was not searched for again
    for page in ("compare", "slices", "explain", "audit", "rules", "forest"):
        assert "bill length" not in visitor.go(page).text, page
        assert "Our penguins" in visitor.text

    change(visitor, "Vote", "hard")
    assert visitor.study.forest.vote == "hard" and visitor.study.title == "Our penguins"
    assert visitor.study.forest.feature_names[:2] == ("Home", "Beak (mm)")
    assert dict(visitor.workspace.options.within) == {"Home": ("Biscoe", "Dream")}
    assert "Beak (mm)" in own_rules(visitor)[0][1]
