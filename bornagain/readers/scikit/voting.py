"""A soft `VotingClassifier`: the weighted mean of its models' probabilities.

The mean of forests that average their trees is again a sum over trees. A boosted or calibrated
model's probability is no such sum, so it is first written out as one tree of its probabilities.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bornagain.model.arithmetic import Arithmetic, Voter
from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest
from bornagain.readers.limits import SizeCounter
from bornagain.readers.stored.records import Record, as_record, scalars
from bornagain.readers.tabulating import MOST_LEAVES, tabulated
from bornagain.runtime.errors import BornAgainError

_MOST_VOTERS = 100


def read_voting(model: Record, read: Callable[[Record], Forest]) -> Forest:
    """`read` gives a voter's forest on the user's columns."""
    model.require_fitted("estimators_")
    if model.text("voting") != "soft":
        raise BornAgainError(
            f"This {model.title} counts its models' classes, which is no sum over their trees. "
            "Call set_params(voting='soft'), or convert each model on its own."
        )
    if len(model["estimators_"]) > _MOST_VOTERS:
        raise BornAgainError(f"This {model.title} has more than {_MOST_VOTERS} models, the limit.")
    classes = tuple(scalars(model["classes_"]))
    parts, forests, counter = (
        list(map(as_record, model["estimators_"])),
        [],
        SizeCounter(len(classes)),
    )
    narrow = not model.has("weights")  # NumPy averages in float32 if all that it is given is
    for part in parts:
        forest = read(part)
        if len(forest.classes) != len(classes):
            raise ValueError("a voter has other classes than the model")
        output = forest.arithmetic.output
        narrow &= forest.arithmetic.float32 and not (output and output.calibrated)
        forests.append(_averaging(forest, part))
        for member in forests[-1].members:
            counter.add(len(member.nodes))
    weights = _weights(model, len(forests))
    voters = tuple(
        Voter(forest.n_trees, forest.arithmetic.divisor, weight)
        for forest, weight in zip(forests, weights.tolist(), strict=True)
    )
    routes = tuple(map(all, zip(*(forest.routes_missing for forest in forests), strict=True)))
    domains = [forest.domain for forest in forests]
    domain, routes = _with_shared_blanks(_shared_domain(domains), domains, routes)
    return Forest(
        domain,
        classes,
        tuple(member for forest in forests for member in forest.members),
        "soft",
        routes,
        Arithmetic(divisor=float(weights.sum()), float32=narrow, voters=voters),
        random_cuts=any(forest.random_cuts for forest in forests),
    )


def _weights(model: Record, n_voters: int) -> np.ndarray:
    if not model.has("weights"):
        return np.ones(n_voters)
    pairs = zip(model["estimators"], scalars(model["weights"]), strict=True)
    weights = np.array([weight for (_, part), weight in pairs if part != "drop"], np.float64)
    if not (weights >= 0).all():
        raise BornAgainError(
            f"This {model.title} has a negative weight. Give weights of 0 or more."
        )
    return weights


def _averaging(forest: Forest, part: Record) -> Forest:
    arithmetic = forest.arithmetic
    if forest.vote == "soft" and arithmetic.output is None and not arithmetic.voters:
        return forest
    if (table := tabulated(forest)) is None:
        raise BornAgainError(
            f"The probability of the VotingClassifier's {part.title} is not a sum over its trees. "
            f"Such a model can vote only if it has two classes and fits one tree of "
            f"{MOST_LEAVES:,} leaves. Convert it on its own, or vote among random forests, extra "
            "trees and bagging."
        )
    return table


def _without_blanks(feature: Feature) -> Feature:
    return replace(feature, missing=False, missing_as=None, other_blank=None)


def _with_shared_blanks(
    shared: Domain, domains: list[Domain], routes: tuple[bool, ...]
) -> tuple[Domain, tuple[bool, ...]]:
    """None or NaN is taken only where it means the same to every model."""
    features, routed = [], list(routes)
    for index, feature in enumerate(shared.features):
        own = [domain.features[index] for domain in domains]
        spellings = {each.missing_as for each in own} - {None}
        codes = {each.other_blank for each in own}
        routed[index] &= len(spellings) < 2
        features.append(
            replace(
                feature,
                missing=routed[index] and any(each.missing for each in own),
                missing_as=spellings.pop() if len(spellings) == 1 else None,
                other_blank=codes.pop() if len(codes) == 1 and routed[index] else None,
            )
        )
    return replace(shared, features=tuple(features)), tuple(routed)


def _shared_domain(domains: list[Domain]) -> Domain:
    """LightGBM stores underscores for spaces, so the names with most spaces are the user's."""
    shared = max(domains, key=lambda domain: (domain.named, "".join(domain.names).count(" ")))
    for domain in domains:
        same = len(domain) == len(shared) and all(
            _without_blanks(replace(feature, name=ours.name)) == _without_blanks(ours)
            and (not domain.named or shared.find(feature.name) == index)
            for index, (feature, ours) in enumerate(
                zip(domain.features, shared.features, strict=True)
            )
        )
        if not same:
            raise BornAgainError(
                "The VotingClassifier's models take different columns or categories. Put the "
                "steps that choose and encode columns in one Pipeline, in front of it."
            )
    all_input_types = [domain.input_types for domain in domains]
    offsets = dict(sorted(pair for input_types in all_input_types for pair in input_types.scaled))
    input_types = replace(shared.input_types, scaled=tuple(offsets.items()))
    if len({each.absent for each in all_input_types}) > 1:
        input_types = replace(input_types, absent="unknown")
    if len({each.integers for each in all_input_types}) > 1:
        input_types = replace(input_types, integers="unknown")
    return replace(shared, input_types=input_types)
