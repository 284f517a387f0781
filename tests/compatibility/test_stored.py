"""Pickles and tree files of earlier releases, and the form that is pickled now."""

import copy
import importlib
import io
import pickle
import pickletools
import pkgutil
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import joblib
import pandas as pd
import pytest
from sklearn.base import clone

import bornagain
from bornagain.model.shares import RowKind
from bornagain.runtime import pickling
from bornagain.runtime.pickling import Pickled
from bornagain.study.saved.checking import check_study
from bornagain.study.saved.file import open_study
from tests.compatibility.answers import answers, study_answers
from tests.compatibility.recorded import content, expected, files

# An estimator holds scikit-learn's own objects, pickled with the version of its day.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

CONVERSIONS = [name for name in files("used.pkl") if "exact" in expected(name)[1]]


def opened(name):
    if "/others/" in name or "a69e94f" in name:  # these hold DataFrames
        pytest.importorskip("pandas", "3.0", reason="It cannot read a later version's DataFrames")
    stored = content(name)
    return joblib.load(io.BytesIO(stored)) if name.endswith(".joblib") else pickle.loads(stored)


def assert_answers_as_recorded(objects, name):
    rows, recorded = expected(name)
    assert {key: answers(objects[key], rows) for key in recorded} == recorded


def classes_named(value):
    """The package's own names in a pickle."""
    steps = pickletools.genops(pickle.dumps(value, protocol=2))
    return {name for step, name, _ in steps if step.name == "GLOBAL" and "bornagain" in name}


@pytest.mark.parametrize("name", files(".pkl", ".joblib"))
def test_a_released_pickle_answers_as_it_did(name):
    assert_answers_as_recorded(opened(name), name)


@pytest.mark.parametrize("name", [name for name in files(".json") if "/trees/" in name])
def test_a_released_tree_file_answers_as_it_did(name, tmp_path):
    (path := tmp_path / "tree.json").write_bytes(content(name))
    rows, recorded = expected(name)
    tree = recorded[Path(name).stem]
    assert answers(bornagain.load_tree(path), rows) == tree.get("tree", tree)


@pytest.mark.parametrize("name", [name for name in files(".json") if "/rules/" in name])
def test_a_released_rules_file_answers_as_it_did_and_is_still_proven(name, tmp_path):
    (path := tmp_path / "rules.json").write_bytes(content(name))
    rows, recorded = expected(name)
    rules, forest = (
        bornagain.load_rules(path),
        opened(name.split("rules/")[0] + "used.pkl")["forest"],
    )
    assert answers(rules, rows) == recorded["rules"]
    assert bornagain.verify(forest, rules)


@pytest.mark.parametrize("name", files(".bornagain"))
def test_a_released_study_opens_whole_and_passes_its_check(name):
    rows, recorded = expected(name)
    work = open_study(content(name), name)
    now, then = study_answers(work, rows), recorded[Path(name).stem]
    for result in (*now["trees"].values(), *then["trees"].values()):
        assert result.pop("summary")  # it is worded anew when a study is opened
    assert now == then
    verdicts = [each.holds for each in check_study(work, 600)]
    assert True in verdicts and False not in verdicts


@pytest.mark.parametrize("name", files(".bornagain"))
def test_a_released_study_keeps_how_its_model_takes_sparse_rows(name):
    stored, edited = zipfile.ZipFile(io.BytesIO(content(name))), io.BytesIO()
    with zipfile.ZipFile(edited, "w") as archive:
        for part in stored.namelist():
            archive.writestr(
                part, re.sub(rb'("absent": ?)"zero"', rb'\1"missing"', stored.read(part))
            )
    assert open_study(edited.getvalue(), name).study.forest.domain.input_types.absent == "missing"


def test_released_pickles_open_before_anything_is_imported():
    program = """
import io, pickle, sys
for line in sys.stdin:
    print(pickle.Unpickler(io.BytesIO()).find_class(*line.split()).__name__)
"""
    steps = (step for name in files("used.pkl") for step in pickletools.genops(content(name)))
    names = {name for step, name, _ in steps if step.name == "GLOBAL" and "bornagain" in name}
    # The first is in a module that is gone, inside a package that is not imported yet.
    order = sorted(names, key=lambda name: "Reason" not in name)
    run = subprocess.run(
        [sys.executable, "-c", program], input="\n".join(order), capture_output=True, text=True
    )
    assert len(run.stdout.split()) == len(names) > 20, run.stderr


@pytest.mark.parametrize("name", CONVERSIONS)
def test_released_objects_work_in_todays_functions(name, tmp_path):
    old, rows = opened(name), pd.DataFrame(expected(name)[0])
    forest, rough = old["forest"], old["approximate"]
    assert bornagain.verify(forest, old["tree"]) and bornagain.verify(forest, old["region"].tree)
    assert bornagain.verify(forest, old["pruned"]).equivalent is False
    assert bornagain.convert(forest, within=old["reason"].ranges).tree.n_leaves == 1
    again = bornagain.convert(forest, data=rows)
    assert again.optimal and (again.tree.predict(rows) == old["tree"].predict(rows)).all()
    assert (bornagain.prune(old["tree"], rows).predict(rows) == forest.predict(rows)).all()
    assert rough.tree.claim.agreement.rows is RowKind.HELD_BACK and rough.tree.counting
    for tree in (old["tree"], rough.tree):
        for ending in (".txt", ".svg", ".py", ".json"):
            tree.save(path := tmp_path / f"tree{ending}", rows=True)
        assert answers(bornagain.load_tree(path), rows) == answers(tree, rows)
        assert tree._repr_mimebundle_()
    assert all(map(repr, old.values()))


def test_a_released_estimator_can_be_cloned_and_fitted():
    pytest.importorskip("sklearn", "1.9", reason="It cannot fit a later version's pipeline")
    (name,) = files("34e1807/estimator/used.joblib")
    old, rows = opened(name), pd.DataFrame(expected(name)[0])
    assert old["unfitted"].get_params()["within"] == {"age": (30, None)}
    refitted = clone(old["fitted"]).fit(rows, rows.age > 50)
    assert (refitted.predict(rows) == refitted.estimator_.predict(rows)).all()


def through_joblib(value):
    joblib.dump(value, buffer := io.BytesIO())
    return joblib.load(io.BytesIO(buffer.getvalue()))


@pytest.mark.parametrize("name", files("used.pkl"))
def test_todays_form_keeps_every_answer_and_names_no_private_module(name):
    objects = opened(name)
    assert classes_named(objects) == {"bornagain _unpickle"}
    objects = through_joblib(pickle.loads(pickle.dumps(objects, protocol=5)))
    objects = {key: copy.copy(each) for key, each in copy.deepcopy(objects).items()}
    assert_answers_as_recorded(objects, name)


def test_what_is_made_today_keeps_its_new_fields():
    table = bornagain.load_sample("penguins")
    trained = bornagain.train_forest(table, "species", n_trees=3)
    result = bornagain.convert(trained.forest, "approximate", data=trained.X_train, max_leaves=3)
    with pytest.raises(bornagain.BornAgainError) as caught:
        bornagain.convert(trained.forest, "exact", time_limit=1e-9)
    made = trained.forest.with_data(trained.X_train)[0], result, caught.value
    assert classes_named(made) == {"bornagain _unpickle"}

    forest, again, error = pickle.loads(pickle.dumps(made))
    assert (forest.domain, forest.origin) == (made[0].domain, made[0].origin)
    assert forest.matching == made[0].matching
    assert (again.tree.claim, again.tree.counting) == (result.tree.claim, result.tree.counting)
    assert (type(error), str(error), vars(error)) == (type(made[2]), str(made[2]), vars(made[2]))


def test_every_public_class_and_error_has_a_form():
    for module in pkgutil.walk_packages(bornagain.__path__, "bornagain."):
        if module.name.split(".")[1] not in ("ui", "__main__", "_app"):
            importlib.import_module(module.name)
    public = [getattr(bornagain, name) for name in bornagain.__all__]
    classes = [each for each in public if isinstance(each, type)]
    classes.remove(bornagain.Study)  # it is pickled as its file, which has a version of its own
    errors = [bornagain.BornAgainError]
    for error in errors:
        errors += [sub for sub in error.__subclasses__() if sub.__module__.startswith("bornagain")]
    lacking = [each for each in classes + errors if not pickling.is_listed(each)]
    lacking += [each for each in classes if not issubclass(each, Pickled)]
    assert lacking == [], "derive it from Pickled, and list it in runtime/pickling.py"


@pytest.mark.parametrize(
    ("version", "change", "cause"),
    [
        (pickling.VERSION + 1, {}, f"version {pickling.VERSION + 1}"),
        (pickling.VERSION, {"colour": "red"}, "colour in its Verdict"),
        (pickling.VERSION, {"@": "Judgement"}, "holds a Judgement"),
    ],
)
def test_a_newer_pickle_is_refused(version, change, cause):
    class Newer:
        def __reduce__(self):
            return bornagain._unpickle, (version, {"@": "Verdict", "equivalent": True} | change)

    with pytest.raises(bornagain.BornAgainError, match=f"newer release.*{cause}.*Upgrade"):
        pickle.loads(pickle.dumps(Newer()))


class OwnError(bornagain.BornAgainError):
    pass


class OwnClassifier(bornagain.BornAgainClassifier):
    pass


@dataclass(frozen=True)
class OwnResult(bornagain.Result):
    note: str = ""


def test_a_users_subclass_stays_what_it_is():
    tree = opened(CONVERSIONS[0])["approximate"].tree
    own = OwnError("no"), OwnClassifier(prune=True), OwnResult(tree, "exact", "depth", note="mine")
    error, classifier, result = again = pickle.loads(pickle.dumps(own))
    assert list(map(type, again)) == list(map(type, own))
    assert (str(error), classifier.prune, result.note) == ("no", True, "mine")
    assert result.tree.claim == tree.claim


def test_the_model_reader_refuses_our_own_pickles_in_words(tmp_path):
    (path := tmp_path / "tree.pkl").write_bytes(pickle.dumps(opened(CONVERSIONS[0])["tree"]))
    with pytest.raises(bornagain.BornAgainError, match="bornagain"):
        bornagain.load_forest(path)
