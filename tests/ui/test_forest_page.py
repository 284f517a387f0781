import io
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.runtime import files
from bornagain.study.snippet import snippet
from bornagain.training.samples import SAMPLES
from bornagain.ui.forest.choose import MODEL, PAPER, TABLE
from tests.readers.test_lightgbm_names import graded

IRIS = bornagain.load_sample("iris")
FEATURES = ["petal length (cm)", "petal width (cm)"]
TRAIN, TEST = IRIS[::2], IRIS[1::2]


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def start_from(visit, choice):
    visitor = visit("forest", wait=False)
    visitor.widget("Start from").set_value(choice)
    return visitor.run()


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(5, max_depth=2, random_state=0).fit(
        TRAIN[FEATURES], TRAIN["species"]
    )


@pytest.fixture
def with_model(visit, model):
    joblib.dump(model, file := io.BytesIO())
    return start_from(visit, MODEL).upload("A trained model", "model.joblib", file.getvalue())


def test_a_first_visit_shows_a_converted_sample(visit):
    visitor = visit("forest")
    assert "10 trees became one, with identical decisions" in visitor.text
    sample = SAMPLES[0]
    trained = bornagain.train_forest(sample.load(), **vars(sample.preset))
    accuracy = np.mean(trained.forest.predict(trained.X_test) == trained.y_test)
    assert visitor.metrics["Test accuracy"] == f"{accuracy:.1%}"
    assert f"10 trees, {len(trained.forest.feature_names)} features" in visitor.text


def test_the_papers_settings_last_until_reset(visit):
    visitor = visit("forest").click("Paper's settings").go("compare").go("forest")
    settings = visitor.workspace.source.settings
    assert (settings.bins, settings.n_trees, settings.max_depth) == (10, 10, 3)
    assert visitor.study.forest.vote == "hard"
    assert visitor.click("Reset").workspace.source.settings == SAMPLES[0].preset


def test_results_are_reused_and_never_shown_for_another_forest(visit):
    visitor = visit("forest")
    first = visitor.panels["main"].tree
    assert visitor.go("compare").go("forest").panels["main"].tree is first
    visitor.widget("Sample").set_value("Iris flowers")
    tree = visitor.run().panels["main"].tree
    assert tree.feature_names == visitor.study.forest.feature_names != first.feature_names
    visitor.widget("Sample").set_value(SAMPLES[0].name)
    assert visitor.run().panels["main"].tree is first


def test_settings_that_cannot_be_trained_say_why_and_show_no_tree(visit):
    visitor = visit("forest")
    visitor.widget("Features").set_value([])
    assert "There is no feature to train on" in visitor.run().text
    assert "became one" not in visitor.text


def test_the_papers_forests_are_offered_where_they_are_found(visit, paper_data):
    visitor = visit("forest", wait=False)
    visitor.app.session_state["paper-dataset"] = "HTRU2"
    visitor.widget("Start from").set_value(PAPER)
    assert visitor.run().study.name == "HTRU2, fold 1"
    assert visitor.panels["main"].result.faithful


def test_an_upload_survives_a_slider_move_and_a_page_change(visit):
    visitor = start_from(visit, TABLE).upload("A table", "mine.csv", csv(IRIS))
    visitor.widget("Number of trees").set_value(3)
    visitor.run().go("compare").go("forest")
    assert (visitor.study.name, visitor.study.forest.n_trees) == ("mine.csv", 3)
    assert "3 trees became one" in visitor.text
    assert visit("forest").study.name == SAMPLES[0].name  # another visitor sees none of it

    visitor.click("Remove")
    assert "There is no forest yet" in visitor.go("compare").text


def test_a_table_as_people_save_it_gives_the_clean_tables_forest(visit):
    frame = IRIS[[*FEATURES, "species"]]
    saved = b"Our flowers\r\n\r\n" + csv(frame, sep=";", decimal=",", lineterminator="\r\n")
    visitor = start_from(visit, TABLE).upload("A table", "saved.csv", saved)
    clean = bornagain.train_forest(frame, "species")
    assert np.array_equal(visitor.study.train.X, clean.X_train)
    assert "above the table" in visitor.text

    visitor.widget("Header row").set_value(2)
    assert "nothing in row 2" in visitor.run().text
    visitor.widget("Header row").set_value(3)
    assert np.array_equal(visitor.run().study.train.X, clean.X_train)


def test_ids_and_a_continuous_target_are_pointed_out(visit):
    frame = IRIS[["species", *FEATURES]].assign(id=range(len(IRIS)))
    visitor = start_from(visit, TABLE).upload("A table", "ids.csv", csv(frame))
    assert visitor.workspace.source.settings.target == "species"
    assert visitor.study.forest.feature_names == tuple(FEATURES)
    assert "'id' looks like an ID" in visitor.text
    visitor.widget("Target").set_value(FEATURES[0])
    assert "looks continuous" in visitor.run().text
    features = visitor.widget("Features")
    assert FEATURES[0] not in features.options
    assert set(features.value) == {"species", *FEATURES[1:]}


def test_the_target_is_asked_for_if_no_column_looks_like_one(visit):
    visitor = start_from(visit, TABLE).upload("A table", "a.csv", csv(IRIS[FEATURES]))
    assert visitor.workspace.source is None and "Choose the target" in visitor.text
    assert visitor.app.main.selectbox[-1].label.startswith("Target")
    visitor.widget("Target").set_value(FEATURES[0])
    assert visitor.run().workspace.source.settings.target == FEATURES[0]


@pytest.mark.parametrize(("choice", "label"), [(TABLE, "A table"), (MODEL, "A trained model")])
def test_a_damaged_file_is_named_and_can_be_replaced(visit, choice, label):
    visitor = start_from(visit, choice).upload(label, "broken.xlsx", b"PK\x03\x04 and no more")
    assert "broken" in visitor.app.error[0].value
    assert visitor.click("Remove").app.file_uploader


def test_a_file_over_the_limit_is_refused(visit, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    visitor = start_from(visit, TABLE).upload("A table", "large.csv", csv(IRIS))
    assert "the limit for a file" in visitor.text
    assert not visitor.workspace.uploads


def test_a_model_without_data_converts_and_says_what_needs_data(with_model, model):
    tree = with_model.panels["main"].tree
    assert list(tree.predict(IRIS)) == list(model.predict(IRIS[FEATURES]))
    assert with_model.metrics["Accuracy"] == "needs data"
    text = with_model.go("compare").text
    assert "Pruning needs data" in text
    assert "Accuracy, F1 and agreement need data" in text


def test_dummies_become_one_feature_and_rows_come_in_either_form(visit):
    rows = TRAIN[FEATURES[:1]].assign(bed=np.array(["north", "south", "west"])[TRAIN.index % 3])
    wide = pd.get_dummies(rows)
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(wide, rows.bed == "south")
    joblib.dump(model, file := io.BytesIO())
    visitor = start_from(visit, MODEL).upload("A trained model", "model.joblib", file.getvalue())
    visitor.widget("Columns that are one feature").set_value(["bed"])
    visitor.run().upload("Training rows", "raw.csv", csv(rows))
    visitor.upload("Test rows", "wide.csv", csv(wide.assign(truth=model.predict(wide))))
    assert visitor.study.forest.feature_names == (FEATURES[0], "bed")
    assert np.array_equal(visitor.study.train.X, visitor.study.test.X)
    assert visitor.metrics["Test accuracy"] == "100.0%"


def test_test_rows_measure_and_never_prune(with_model, model):
    visitor = with_model.upload("Test rows", "test.csv", csv(TEST.iloc[:, ::-1]))
    assert visitor.metrics["Test accuracy"] == f"{model.score(TEST[FEATURES], TEST['species']):.1%}"
    assert visitor.panels["pruned"].tree is None
    assert visitor.panels["main"].tree.counts is None


def test_training_rows_prune_and_are_labelled_as_such(with_model, model):
    visitor = with_model.upload("Training rows", "train.csv", csv(TRAIN))
    accuracy = model.score(TRAIN[FEATURES], TRAIN["species"])
    assert visitor.metrics["Training accuracy"] == f"{accuracy:.1%}"
    assert visitor.panels["pruned"].tree.counts[0].sum() == len(TRAIN)
    assert "Training accuracy" in visitor.go("compare").table
    assert "75 training rows" in visitor.text


def test_a_missing_column_is_named(with_model):
    visitor = with_model.upload("Training rows", "train.csv", csv(TRAIN.drop(columns=FEATURES[1])))
    assert "train.csv: The data has no column 'petal width (cm)'" in visitor.text


def test_the_accuracy_above_a_tree_is_that_trees(with_model, model):
    visitor = with_model.upload("Training rows", "train.csv", csv(TRAIN[:20]))
    visitor.upload("Test rows", "test.csv", csv(TEST)).widget("Tree to show").set_value(
        "Pruned tree"
    )
    ours = np.mean(visitor.run().panels["pruned"].tree.predict(TEST) == TEST["species"])
    theirs = model.score(TEST[FEATURES], TEST["species"])
    (metric,) = (each for each in visitor.app.metric if each.label == "Test accuracy")
    assert ours != theirs
    assert (metric.value, metric.delta) == (f"{ours:.1%}", f"forest: {theirs:.1%}")


def test_a_blank_label_leaves_out_only_its_row_and_notes_are_shown(with_model, model):
    rows = TEST.assign(species=TEST["species"].mask(TEST.index == 1))
    visitor = with_model.upload("Test rows", "test.csv", b"Our flowers\n\n" + csv(rows))
    accuracy = model.score(TEST[FEATURES][1:], TEST["species"][1:])
    assert visitor.metrics["Test accuracy"] == f"{accuracy:.1%}"
    assert "test.csv: 'species' is empty in 1 row" in visitor.text
    assert "test.csv: Skipped" in visitor.text


def test_a_column_of_predictions_is_checked_and_is_not_taken_for_the_classes(with_model, model):
    answers = model.predict(TEST[FEATURES])
    visitor = with_model.upload("Test rows", "test.csv", csv(TEST.assign(prediction=answers)))
    assert visitor.workspace.source.test.target == "species"
    assert "gives the class in 'prediction' on all 75 rows" in visitor.text
    assert "answer as the forest as read from the file" in visitor.text
    visitor.upload("Training rows", "train.csv", csv(TEST.assign(prediction=answers[::-1])))
    assert "in row 1" in visitor.text and "became one" not in visitor.text


def test_columns_matched_by_position_are_said_to_be_and_listed(visit):
    model = RandomForestClassifier(3, max_depth=2).fit(TRAIN[FEATURES].to_numpy(), TRAIN["species"])
    joblib.dump(model, file := io.BytesIO())
    visitor = start_from(visit, MODEL).upload("A trained model", "m.joblib", file.getvalue())
    visitor.upload("Training rows", "train.csv", csv(TRAIN[[*FEATURES, "species"]]))
    assert "matched by position" in visitor.text and "matched by name" not in visitor.text
    assert visitor.app.dataframe[-1].value["Column"].tolist() == FEATURES


def test_a_setting_reaches_the_page_that_is_opened_before_forest_has_run(visit):
    visitor = visit("forest")
    visitor.app.session_state[f"{SAMPLES[0].key}:n_trees"] = 3
    visitor.go("compare")
    assert visitor.study.forest.n_trees == 3
    assert visitor.app.title[0].value == "Compare the trees"


def test_a_table_that_was_still_being_read_reaches_the_next_page(visit, monkeypatch):
    visitor = start_from(visit, TABLE)
    with monkeypatch.context() as patch:
        patch.setattr("bornagain.ui.forest.uploads.show_job", lambda *_, **__: None)
        visitor.widget("A table").set_value(("mine.csv", csv(IRIS), "text/csv"))
        assert visitor.run(wait=False).workspace.source is None
    assert visitor.go("compare").study.name == "mine.csv"
    assert visitor.app.title[0].value == "Compare the trees"


def test_unknown_classes_are_named_and_give_no_accuracy(with_model):
    rows = TEST[FEATURES].assign(species="daisy")
    visitor = with_model.upload("Test rows", "test.csv", csv(rows))
    assert "holds 'daisy'" in visitor.text
    assert "Test accuracy" not in visitor.metrics


def test_a_model_that_is_refused_without_its_rows_is_read_with_them(visit, tmp_path, monkeypatch):
    X, model = graded([*"ABCDE"])
    monkeypatch.chdir(tmp_path)
    model.booster_.save_model("model.txt")
    X.to_csv("rows.csv", index=False)
    visitor = visit("forest", wait=False)
    visitor.widget("Start from").set_value("Your model")
    visitor.run().upload("A trained model", "model.txt", (tmp_path / "model.txt").read_bytes())
    assert "does not show which columns" in visitor.text
    visitor.workspace.options = replace(visitor.workspace.options, time_limit=2)
    visitor.upload("Training rows", "rows.csv", (tmp_path / "rows.csv").read_bytes())
    code = snippet(visitor.workspace.source, visitor.study, {})
    exec(code[: code.index("result =")], names := {})
    for forest in (visitor.study.forest, names["forest"]):
        assert (forest.predict(X) == model.predict(X)).all()


def test_a_model_that_stopped_early_is_read_with_the_rounds_that_are_given(visit):
    X, y = IRIS[FEATURES], IRIS.species == IRIS.species[60]
    booster = xgboost.train(
        {"max_depth": 2, "objective": "binary:logistic"}, xgboost.DMatrix(X.to_numpy(), y), 6
    )
    booster.set_attr(best_iteration="1")
    visitor = visit("forest", wait=False)
    visitor.widget("Start from").set_value(MODEL)
    visitor.run().upload("A trained model", "model.json", bytes(booster.save_raw("json")))
    assert "stopped early" in visitor.text
    for rounds in (2, 6):
        visitor.widget("Rounds that decide").set_value(rounds)
        assert visitor.run().study.forest.n_trees == rounds
