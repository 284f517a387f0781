"""Carry a use out through the public calls, and compare each result with the model's own answers.

Rows like the training rows must be answered, unless the refusal is on the list in `refusals.py`.
An unusual row, with an unseen category or a new kind of gap, may be refused, but never misjudged.
"""

import runpy
import sqlite3
import tempfile
import traceback
import warnings
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import bornagain
from bornagain import BornAgainError
from tests.uses.models import Model, Table
from tests.uses.refusals import reason_for
from tests.uses.strategies import LIBRARIES, Use


@dataclass(frozen=True)
class Failure:
    step: str
    kind: str  # "wrong answer", "unlisted refusal", or the name of an exception
    message: str
    trace: str = ""


@dataclass
class Outcome:
    fitted: bool = True  # false if the model's own library does not accept the use
    compared: list[str] = field(default_factory=list)  # the steps that came to their end
    refusals: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


class WrongAnswerError(Exception):
    pass


def try_use(use: Use) -> Outcome:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        try:
            trial = Trial(use, Path(folder))
        except Exception as error:  # bornagain has not been called yet
            return Outcome(fitted=False, refusals=[f"{type(error).__name__}: {error}"])
        trial.run()
        return trial.outcome


def require(holds, message):
    if not holds:
        raise WrongAnswerError(message)


def require_same(ours, theirs, what, may_abstain=False):
    pairs = list(zip(ours, theirs, strict=True))
    wrong = [(a, b) for a, b in pairs if a != b and not (may_abstain and a is None)]
    require(not wrong, f"{what}: {len(wrong)} of {len(pairs)} differ, (ours, theirs) = {wrong[:1]}")


class Trial:
    def __init__(self, use, folder):
        self.use, self.folder, self.outcome = use, folder, Outcome()
        self.table = table = Table(use)
        self.model = model = Model(use, table)
        self.source = model.source(folder / "old")
        self.rows = pd.concat([table.training, table.new])
        self.answers = model.answers(self.rows)
        self.data = model.given(table.training) if use.data else None
        self.unusual = []
        self.unclear_as_null = set()
        for name, what, rows in table.unusual():
            described = f"{what} in {name!r}"
            with suppress(Exception):  # the model itself refuses them
                self.unusual.append((described, rows, model.answers(rows)))
            if what != "unseen" and model.tells_none_from_nan(name):
                self.unclear_as_null.add(described)

    def run(self):
        with self.step("reading"):
            options = self.model.options
            self.forest = bornagain.load_forest(self.source, **options)
            # Without options, users pass the model itself to each call.
            self.subject = self.forest if options else self.source
        if self.outcome.compared:
            # An encoder can tell None from NaN even where these few trees then answer alike.
            told = [each.name for each in self.forest.domain.features if each.missing_as]
            blanks = (f"{what} in {name!r}" for name in told for what in ("NaN", "None"))
            self.unclear_as_null.update(blanks)
            for check in (self.tree, self.rules, self.reasons, self.changes, self.versions):
                with self.step(check.__name__):
                    check()

    @contextmanager
    def step(self, name):
        try:
            yield
        except Exception as error:
            refused = isinstance(error, BornAgainError | sqlite3.OperationalError)
            if refused and (reason := reason_for(self.use, str(error))):
                self.outcome.refusals.append(reason)
                return
            kind = "wrong answer" if isinstance(error, WrongAnswerError) else type(error).__name__
            kind = "unlisted refusal" if refused else kind
            self.outcome.failures.append(Failure(name, kind, str(error), traceback.format_exc()))
        else:
            self.outcome.compared.append(name)

    def labels(self, answers):
        """The model's answers, with each band's number replaced by its name."""
        return [self.forest.classes[at] for at in answers] if self.use.cut == "bands" else answers

    def compare(self, predict, what, expected=None, may_abstain=False):
        """`predict` takes a DataFrame. It must answer as `expected` does, by default the model."""
        for name, rows, answers in [("usual rows", self.rows, self.answers), *self.unusual]:
            usual = rows is self.rows
            if what == "SQL" and name in self.unclear_as_null:
                continue  # NULL can stand for only one of the two
            try:
                theirs = expected(rows) if expected else self.labels(answers)
                ours = predict(rows)
            except BornAgainError as error:
                if not usual:
                    continue
                if self.use.data or not (reason := reason_for(self.use, str(error))):
                    raise
                self.outcome.refusals.append(reason)
                rows = self.complete(rows)
                theirs = expected(rows) if expected else self.labels(self.model.answers(rows))
                ours = predict(rows)
            require_same(ours, theirs, f"{what}, {name}", may_abstain or not usual)

    def tree(self):
        approximate = self.use.method == "approximate" and self.use.data
        method = self.use.method if approximate or self.use.method != "approximate" else "auto"
        result = bornagain.convert(self.subject, method, data=self.data, max_leaves=4)
        tree = result.tree
        require(approximate or result.faithful, f"no identical tree: {tree.guarantee}")

        def predict(rows, tree=tree):
            return tree.predict(self.model.given(rows)).tolist()

        expected = None if result.faithful else predict
        self.compare(predict, "tree", expected)
        with self.step("saved tree"):
            tree.save(self.folder / "tree.json")
            saved = bornagain.load_tree(self.folder / "tree.json")
            self.compare(lambda rows: predict(rows, saved), "saved tree", expected)
        self.exports(tree, "tree", predict, expected)
        if "as read, since" in tree.guarantee:  # like a refusal, this needs a listed reason
            raise BornAgainError(tree.guarantee)

    def rules(self):
        given, polls = self.model.given, count()
        # The search would go on polishing its list for seconds. Its first rules are proven too.
        rules = bornagain.find_rules(
            self.subject, given(self.table.training), cancel=lambda: next(polls) > 150
        )

        def predict(rows):
            return rules.predict(given(rows)).tolist()

        self.compare(predict, "rules", may_abstain=True)
        self.exports(rules, "rules", predict, None)

    def exports(self, result, what, predict, expected):
        """An export never contradicts the model, and answers the usual rows that Python does."""
        for language, ending, run in (("SQL", "sql", _by_sqlite), ("Python", "py", _by_python)):
            with self.step(f"{what} as {language}"):
                result.save(path := self.folder / f"{what}.{ending}")

                def exported(rows, run=run, path=path):
                    rows = self.stored(rows)
                    if self.use.rows == "polars" and run is _by_python:  # a gap in text is None
                        text = [
                            str(name)
                            for name, column in self.table.columns.items()
                            if column.kind in ("text", "object", "category", "ordered")
                        ]
                        rows = rows.astype(dict.fromkeys(text, object))
                        for name in text:
                            rows.loc[rows[name].isna(), name] = None
                    return run(path, rows)

                self.compare(exported, language, expected, may_abstain=True)
                rows = self.rows if self.use.data or what == "rules" else self.complete(self.rows)
                require_same(exported(rows), predict(rows), f"{language} against predict")

    def stored(self, rows):
        """The rows as a database or a service holds them."""
        if self.use.rows == "sparse" and self.use.library == "xgboost":
            rows = rows.astype(float).where(rows != 0)  # to XGBoost, what is left out is missing
        return rows.set_axis(self.feature_names(), axis=1)

    def complete(self, rows):
        """The rows without missing values."""
        return rows[self.stored(rows).notna().all(axis=1)]

    def feature_names(self):
        """The table's names, unless the model has none and was not shown any."""
        names = [str(name) for name in self.table.columns]
        if self.use.rows in ("array", "sparse"):
            return list(self.forest.feature_names)
        return names

    def cases(self):
        rows = self.table.new if self.use.data else self.complete(self.table.new)
        return rows[:3], self.labels(self.model.answers(rows[:3]))

    def column_of(self, feature):
        """LightGBM stores a space as an underscore."""
        names = [name.replace(" ", "_") for name in self.feature_names()]
        if self.use.names == "integers" and feature in self.forest.feature_names:
            names = names if str(feature) in names else self.forest.feature_names
            names = [name.replace(" ", "_") for name in names]
        return list(self.table.columns)[names.index(str(feature).replace(" ", "_"))]

    def reasons(self):
        """Every known row that meets a reason's conditions gets its class from the model."""
        cases, answers = self.cases()
        reasons = bornagain.find_reasons(self.subject, self.model.given(cases), self.data)
        require_same([reason.prediction for reason in reasons], answers, "reasons' classes")
        known = self.stored(self.rows).notna().all(axis=1) | self.use.data
        for reason in reasons:
            inside = known.copy()
            for feature, allowed in reason.ranges.items():
                name = self.column_of(feature)
                column = self.stored(self.rows).iloc[:, list(self.table.columns).index(name)]
                inside &= column.astype(object).map(lambda v, allowed=allowed: _meets(v, allowed))
            theirs = np.array(self.labels(self.answers), object)[inside.to_numpy(bool)]
            require_same([reason.prediction] * len(theirs), theirs, "rows that meet a reason")

    def changes(self):
        cases, answers = self.cases()
        first = next(iter(self.table.columns))
        locked = [name for name in self.forest.feature_names if self.column_of(name) == first]
        locked = locked if self.use.locked and self.use.names != "integers" else []
        changes = bornagain.find_changes(
            self.subject, self.model.given(cases), locked=locked, data=self.data
        )
        require_same([change.was for change in changes], answers, "classes before a change")
        for change, old in zip(changes, cases.to_dict("records"), strict=True):
            if not self.use.data and "unnamed category" in str(change.row):
                continue  # a CatBoost file has only its hash, so the model cannot be asked
            if change.row is not None:
                cells = {self.column_of(name): [value] for name, value in change.row.items()}
                changed = self.table.typed(cells)
                if self.use.rows in ("array", "sparse"):  # one type for all columns
                    dtype = self.model.given(cases).dtype
                    changed = pd.DataFrame(cells, columns=changed.columns, dtype=dtype)
                if self.use.rows == "sparse":
                    changed = changed.fillna(0)
                theirs = self.labels(self.model.answers(changed))
                require_same([change.prediction], theirs, f"changed row {change.row}")
                require(change.prediction != change.was, "a change keeps the class")
                new = changed[first].tolist()[0]
                kept = new == old[first] or (pd.isna(new) and pd.isna(old[first]))
                require(kept or not locked, f"a locked feature changed: {old[first]!r} to {new!r}")
            elif change.proven:
                others = self.stored(self.table.training).notna().all(axis=1)
                cells = self.table.training[others].to_dict("list")
                cells |= {first: [old[first]] * others.sum()} if locked else {}
                reached = set(self.labels(self.model.answers(self.table.typed(cells))))
                require(reached <= {change.was}, "a change is proven impossible, but one exists")

    def versions(self):
        try:
            new, new_source, theirs = self.new_version(self.use)
        except Exception:  # the other library does not accept this use
            new, new_source, theirs = self.new_version(replace(self.use, new_library=""))
        subject = bornagain.load_forest(new_source, **new.options) if new.options else new_source
        verdict = bornagain.verify(self.subject, subject, data=self.model.given(self.rows))
        n_changed = sum(a != b for a, b in zip(self.answers, theirs, strict=True))
        counts = (verdict.shifts.n_changed, verdict.shifts.n_rows)
        require_same([counts], [(n_changed, len(self.rows))], "changed rows of all rows")
        require(not (n_changed and verdict.equivalent), "versions that differ are called identical")

    def new_version(self, use):
        takes_categories = LIBRARIES[use.new_library or use.library][2]
        require(takes_categories or not self.model.native, "it would take categories as numbers")
        new = Model(use, self.table, version=1)
        require(new.options == self.model.options, "the two files have other labels")
        answers = new.answers(self.rows)
        require(use.cut == "bands" or set(answers) <= set(self.forest.classes), "other labels")
        return new, new.source(self.folder / f"new {use.new_library}"), answers


def _meets(value, allowed):
    """Whether a value lies in a range that is written as for `within`."""
    if isinstance(allowed, list):
        return any(_meets(value, each) for each in allowed)
    if pd.isna(value) or not isinstance(allowed, tuple):
        both_missing = pd.isna(value) and not isinstance(allowed, tuple) and pd.isna(allowed)
        return bool(both_missing or value == allowed)
    low, high = allowed
    return (low is None or low <= value) and (high is None or value <= high)


def _by_sqlite(path, rows):
    coded = [n for n in rows.select_dtypes("category") if rows[n].cat.categories.dtype.kind == "i"]
    rows = rows.astype(dict.fromkeys(coded, "Int64"))  # `to_sql` would make text of them
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("cases", database, index=False)
        return [
            each for (each,) in database.execute(f"SELECT {path.read_text('utf-8')} FROM cases")
        ]


def _by_python(path, rows):
    """None where the function refuses the row."""
    predict, answers = runpy.run_path(str(path))["predict"], []
    for row in rows.to_dict("records"):
        try:
            answers.append(predict(row))
        except ValueError:
            answers.append(None)
    return answers
