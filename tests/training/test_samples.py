import pytest

import bornagain
from bornagain.training.forests import train
from bornagain.training.paper_data import load_paper_fold, paper_datasets
from bornagain.training.samples import SAMPLES


@pytest.mark.parametrize(
    "sample", [s for s in SAMPLES if not s.large], ids=lambda sample: sample.key
)
def test_each_preset_converts_exactly_and_prunes_to_a_readable_tree(sample):
    trained = train(bornagain.load_sample(sample.key), sample.preset)
    result = bornagain.convert(trained.forest, "exact", data=trained.X_train)
    assert result.optimal
    assert 4 <= bornagain.prune(result.tree, trained.X_train).n_leaves <= 25
    accuracy = (result.tree.predict(trained.X_test) == trained.y_test).mean()
    assert accuracy > trained.y_test.value_counts(normalize=True).max()


def test_the_opening_sample_shows_three_different_trees():
    trained = train(SAMPLES[0].load(), SAMPLES[0].preset)
    exact, sampled = (bornagain.convert(trained.forest, m).tree for m in ("exact", "sampling"))
    assert bornagain.prune(exact, trained.X_train).n_leaves <= exact.n_leaves / 2
    assert sampled.depth >= exact.depth + 2
    assert sampled.nodes.feature[0] != exact.nodes.feature[0]


def test_an_unknown_sample_lists_the_known_ones():
    with pytest.raises(bornagain.BornAgainError, match="Choose from 'penguins'"):
        bornagain.load_sample("puffins")


def test_the_papers_folds_give_the_papers_accuracy(paper_data):
    assert len(paper_datasets()) == 6
    folds = [load_paper_fold("Pima-Diabetes", fold) for fold in range(1, 11)]
    accuracies = [(each.forest.predict(each.X_test) == each.y_test).mean() for each in folds]
    assert sum(accuracies) / 10 == pytest.approx(0.746, abs=0.001)
    assert folds[0].forest.feature_names[1] == "Glucose"


def test_without_the_papers_folder_nothing_is_offered(monkeypatch):
    monkeypatch.delenv("BA_TREES_DATA", raising=False)
    assert paper_datasets() == []
    with pytest.raises(bornagain.BornAgainError, match="BA_TREES_DATA"):
        load_paper_fold("Seeds", 1)


def test_the_credit_forest_uses_an_age_that_can_be_locked():
    sample = next(each for each in SAMPLES if each.key == "credit")
    forest = train(sample.load(), sample.preset).forest
    assert len(forest.hyperplanes()[forest.domain.index("age (years)")])
