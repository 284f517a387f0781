"""The quick, seeded run of generated uses. For a long one, see `python -m tests.uses --help`."""

from contextlib import suppress
from unittest.mock import patch

import pytest
from hypothesis import Phase, assume, given, settings

import bornagain
from tests.uses.checks import try_use
from tests.uses.models import Model, Table
from tests.uses.strategies import Column, Use, scikit_takes_polars, seeded_uses

STEPS = {"reading", "tree", "saved tree", "rules", "reasons", "changes", "versions"}
STEPS |= {f"{what} as {language}" for what in ("tree", "rules") for language in ("SQL", "Python")}

needs_polars = pytest.mark.skipif(not scikit_takes_polars(), reason="scikit-learn takes no polars")


@settings(max_examples=40, phases=[Phase.generate])
@given(seeded_uses(40))
def test_a_whole_use_gives_the_answers_of_the_models_own_library(use):
    outcome = try_use(use)
    assume(outcome.fitted)
    traces = "\n".join(failure.trace for failure in outcome.failures)
    assert not outcome.failures, f"python -m tests.uses --replay '{use.to_json()}'\n{traces}"


def test_a_plain_use_is_compared_in_every_step():
    use = Use((Column("integer"), Column("text", gaps="NaN")))
    outcome = try_use(Use.from_json(use.to_json()))
    assert set(outcome.compared) == STEPS and not outcome.refusals and not outcome.failures


def test_a_misread_model_fails_every_step_that_asks_the_model():
    load_forest = bornagain.load_forest

    def misread(source, threshold):
        return load_forest(source, threshold=0.99 if "old" in str(source) else threshold)

    use = Use((Column(), Column("cents"), Column("integer")), cut="threshold", source="joblib")
    with patch.object(bornagain, "load_forest", misread):
        wrong = {each.step for each in try_use(use).failures if each.kind == "wrong answer"}
    assert wrong == {"tree", "rules", "reasons", "changes", "versions"}


@pytest.mark.parametrize("call", ["load_forest", "convert", "find_changes"])
def test_a_refusal_that_is_not_listed_fails(call):
    with patch.object(bornagain, call, side_effect=bornagain.BornAgainError("No.")):
        assert [failure.kind for failure in try_use(Use()).failures] == ["unlisted refusal"]


@needs_polars
def test_a_polars_column_without_a_type_is_refused_or_decided_as_by_the_model():
    polars = pytest.importorskip("polars")
    columns = (Column("object", "cases"), Column("numbered category", gaps="NaN"), Column("cents"))
    use = Use(columns, encoder="one-hot, rare", imputer=True, rows="polars", seed=434)
    model = Model(use, table := Table(use))
    tree = bornagain.convert(model.fitted, data=model.given(table.training)).tree
    rows = model.given(table.new).with_columns(age=polars.lit(None))
    with suppress(bornagain.BornAgainError):
        assert tree.predict(rows).tolist() == model.fitted.predict(rows).tolist()


@needs_polars
def test_an_encoder_fitted_on_numbered_categories_beside_text_is_still_checked():
    columns = (Column("object"), Column("numbered category"), Column("counts"))
    outcome = try_use(Use(columns, library="extra trees", rows="polars", seed=261))
    assert not outcome.failures and not outcome.refusals and "tree" in outcome.compared


def test_a_file_whose_imputer_cast_its_gaps_to_integers_is_not_misread():
    columns = (Column("code"), Column("numbered category", gaps="NaN"))
    use = Use(columns, encoder="one-hot, strict", imputer=True, source="joblib", seed=765)
    assert not try_use(use).failures


def test_a_change_keeps_the_spaces_that_lightgbm_lost_from_an_unchanged_category():
    columns = (Column("object", spelling="padded"), Column("ordered", gaps="NaN"))
    use = Use(columns, library="lightgbm", encoder="dummies, drop", data=False, locked=True)
    outcome = try_use(use)
    assert not outcome.failures and "changes" in outcome.compared
