"""A study with one result of every kind."""

from dataclasses import replace
from functools import cache

import bornagain
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.study.calls import audit_study
from bornagain.study.contents import Converted, Options, Request, StudyContents
from bornagain.study.sources import SampleSource
from bornagain.training.samples import SAMPLES
from bornagain.ui.session.panels import convert_study

NAMES = ("=one", "two", "three")


def converted(study, slot, method, within=()):
    request = Request(method, "depth", 60, within, 4)
    return Converted(slot, request, convert_study(study, request, lambda _: None, None, 10**9))


@cache
def penguin_work():
    """On penguins, which have categories and missing values."""
    sample = next(each for each in SAMPLES if each.key == "penguins")
    study = SampleSource(sample, replace(sample.preset, n_trees=3, max_depth=2)).build()
    within = (("island", ("Biscoe", "Dream")),)
    trees = converted(study, "main", "auto", within), converted(study, "resized", "approximate")
    rules = bornagain.find_rules(study.forest, study.frame(study.train), 2, 2, dict(within), 2)
    names = study.forest.domain.names
    claims = [Hypothesis(Relation.IGNORES, at, 0) for at in range(len(names))]
    ruled = {k: tuple(v) if isinstance(v, list) else v for k, v in rules[0].ranges.items()}
    asked = [(claim, ()) for claim in claims] + [
        (claims[names.index("island")], (("island", ("Dream",)),)),
        (next(c for c in claims if names[c.feature] not in ruled), tuple(ruled.items())),
    ]
    findings = {(c, w): audit_study(study, dict(w), c, 60, 10**9, None, None) for c, w in asked}
    assert {finding.holds for finding in findings.values()} == {True, False, None}
    return StudyContents(
        study, Options(within=within), trees, rules=rules, findings=findings
    ).renamed(NAMES)
