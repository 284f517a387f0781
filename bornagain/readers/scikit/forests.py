"""scikit-learn's models that average their trees' probabilities."""

from dataclasses import replace

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF
from bornagain.readers.ensemble import Ensemble
from bornagain.readers.limits import within_limit
from bornagain.readers.scikit.preprocessing import PIPELINES, pipeline_steps
from bornagain.readers.scikit.trees import (
    cuts_at_random,
    domain_and_classes,
    member_trees,
    positions,
    probabilities,
    read_nodes,
    takes_missing,
)
from bornagain.readers.stored.records import Record, as_record, plain

BALANCED = (
    "imblearn.BalancedRandomForestClassifier",
    "imblearn.BalancedBaggingClassifier",
    "imblearn.RUSBoostClassifier",
)


def as_unbalanced(model: Record) -> Record:
    """imbalanced-learn's ensembles resample while they fit, and predict as scikit-learn's do.

    Their members may stand behind a sampler, and only those record the version of scikit-learn.
    """
    model.require_fitted("estimators_")
    within_limit(len(model["estimators_"]), "trees")
    members = list(map(as_record, model["estimators_"]))
    for number, member in enumerate(members):
        if member.kind in PIPELINES and len(steps := pipeline_steps(member)) == 1:
            members[number] = as_record(steps[0])
    (first,) = member_trees(model, members[:1], 2)
    known = {"estimators_": members, "_sklearn_version": first.text("_sklearn_version")}
    return Record(model.module, model.name, (), model.state | known)


def read_single_tree(model: Record) -> Ensemble:
    domain, classes = domain_and_classes(model, "tree_")
    (tree,) = member_trees(model, [model], len(classes))
    nodes, values = read_nodes(tree, 0, len(domain), len(classes))
    # A lone tree compares the values as they are stored, and dividing could round two into a tie.
    shares = probabilities(tree, values)
    agree = shares.argmax(axis=1) == values.argmax(axis=1)
    member = Member(nodes, np.where(agree[:, None], shares, values))
    return _averaged(domain, classes, [member], takes_missing(tree), [tree])


def read_forest(model: Record) -> Ensemble:
    domain, classes = domain_and_classes(model, "estimators_")
    trees, members = member_trees(model, model["estimators_"], len(classes)), []
    for number, tree in enumerate(trees):
        nodes, values = read_nodes(tree, number, len(domain), len(classes))
        members.append(Member(nodes, probabilities(tree, values)))
    routes = model.version >= (1, 4) and all(map(takes_missing, trees[:1]))
    return _averaged(domain, classes, members, routes, trees)


def read_bagging(model: Record) -> Ensemble:
    """Each member has its own choice of features, and only the classes that it saw."""
    domain, classes = domain_and_classes(model, "estimators_")
    trees = member_trees(model, model["estimators_"], len(classes))
    subsets, members = map(plain, model["estimators_features_"]), []
    for number, (tree, features) in enumerate(zip(trees, subsets, strict=True)):
        seen = positions(tree["classes_"], len(classes))
        nodes, values = read_nodes(tree, number, len(features), len(seen))
        tested = positions(features[nodes.feature.clip(0)], len(domain))
        scores = np.zeros((len(nodes), len(classes)))
        scores[:, seen] = probabilities(tree, values)
        feature = np.where(nodes.is_leaf, LEAF, tested).astype(np.int32)
        members.append(Member(replace(nodes, feature=feature), scores))
    # Bagging averages its first n_estimators members, even if that was set after fitting.
    n_asked = model.count("n_estimators")
    routes = all(map(takes_missing, trees))
    forest = _averaged(domain, classes, members[:n_asked], routes, trees).forest
    return Ensemble(replace(forest, arithmetic=Arithmetic(divisor=n_asked)))


def _averaged(
    domain: Domain,
    classes: tuple[Label, ...],
    members: list[Member],
    routes_missing: bool,
    trees: list[Record],
) -> Ensemble:
    routes, arithmetic = (routes_missing,) * len(domain), Arithmetic(divisor=len(members))
    forest = Forest(domain, classes, tuple(members), "soft", routes, arithmetic)
    return Ensemble(replace(forest, random_cuts=cuts_at_random(trees)))
