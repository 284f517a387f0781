"""The Audit page."""

import io

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from bornagain import load_sample
from bornagain.study.assembly import ModelRows
from bornagain.study.sources import ModelSource
from bornagain.study.uploads import Reading, Upload, read_sheet
from bornagain.study.versions import OtherVersion, compare_study, table_of
from bornagain.ui.audit.state import AuditState
from bornagain.ui.downloads import kept_results


def state_of(visitor):
    state = visitor.workspace._memos["audit"][1]
    assert isinstance(state, AuditState)
    return state


def test_it_opens_with_a_survey_and_a_finding_that_leads_to_slices(visit):
    visitor = visit("audit")
    study, survey = visitor.study, visitor.app.dataframe[0].value
    assert sorted(survey["Feature"]) == sorted(study.forest.feature_names)
    assert "Does the decision depend on" in visitor.text and "**Yes.**" in visitor.text
    assert "does not rule out proxies" in visitor.text
    count = survey["Any change"][state_of(visitor).feature]
    assert f"for {count} of {len(study.test)} test rows" in visitor.text

    [finding] = state_of(visitor.click("Add to the report")).kept.values()
    visitor.click("Open in Slices")
    memos = visitor.workspace._memos
    assert np.array_equal(memos["case"][1].row, finding.witness.rows[0], equal_nan=True)
    assert memos["view"][1].x == finding.index


def test_groups_are_compared_by_a_column_that_the_model_never_sees(visit):
    visitor = visit("audit")
    study = visitor.study
    visitor.widget("What to audit").set_value("Groups")
    visitor.run().widget("Group the rows by").set_value("sex")
    assert "The model never sees sex" in visitor.run().text
    sex = load_sample("penguins")["sex"].iloc[study.test.numbers - 1].fillna("(empty)")
    expected = pd.Series(study.test.answers == 2).groupby(sex.to_numpy()).mean()
    rates = kept_results(visitor.workspace, study)["groups"]
    assert rates.table["rate"].to_dict() == expected.to_dict()
    assert f"On {len(study.test)} test rows" in visitor.text

    visitor.widget("Group the rows by").set_value("bill length (mm)")
    visitor.run().widget("Cut it at").set_value("45")
    assert "is “45 or more”" in visitor.run().text
    visitor.widget("Cut it at").set_value("500")
    assert "only one group" in visitor.run().text


def test_a_new_version_is_compared_and_can_be_removed_without_losing_the_forest(visit):
    visitor = visit("audit")
    study = visitor.study
    visitor.widget("What to audit").set_value("Two versions")
    visitor.run().widget("Compare the forest with").set_value("Fewer of its trees")
    visitor.run().widget("Keep the first").set_value(1)
    n_changed = (study.forest.first(1).decide(study.test.X) != study.test.answers).sum()
    assert f"changes for {n_changed} of {len(study.test)} test rows" in visitor.run().text
    visitor.widget("Keep the first").set_value(study.forest.n_trees)
    assert "Identical." in visitor.run().text

    visitor.widget("Compare the forest with").set_value("A model file")
    assert visitor.run().upload("The other model", "new.txt", b"no model").app.error
    assert visitor.click("Remove").study is study
    assert "Choose a new version" in visitor.text


def test_the_other_model_gets_the_uploaded_table_and_the_same_rule():
    """The study's own model knows neither the town Ely nor the column pay."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"age": random.integers(18, 80, 300), "town": random.choice(["Ayr", "Ely", "Rye"], 300)}
    )
    X["pay"] = random.integers(1, 90, 300)
    y = (X.age + X.pay + 40 * (X.town == "Ely") > 110).map({True: "yes", False: "no"})
    uploads, chances = [], []
    for rows in (X[X.town != "Ely"][["age", "town"]], X):
        encoder = (OneHotEncoder(handle_unknown="ignore"), ["town"])
        steps = make_column_transformer(encoder, remainder="passthrough")
        model = make_pipeline(steps, RandomForestClassifier(5, max_depth=4, random_state=0))
        joblib.dump(model.fit(rows, y[rows.index]), saved := io.BytesIO())
        uploads.append(Upload(f"v{len(uploads)}.joblib", saved.getvalue()))
        chances.append(model.predict_proba(X[rows.columns])[:, 0])
    table = ModelRows(read_sheet(Reading(Upload("rows.csv", X.to_csv(index=False).encode()))))
    source = ModelSource(uploads[0], train=table, threshold=0.3, positive="no")
    study = source.build()
    for own_rule, after in ((False, chances[1] >= 0.3), (True, chances[1] >= 0.5)):
        rival = OtherVersion(uploads[1], own_rule=own_rule)
        compared = compare_study(study, rival, table_of(source, study), 10, 2**30, None, None)
        assert compared.verdict.shifts.n_changed == ((chances[0] >= 0.3) != after).sum()
