"""Two models on one domain, with their features matched by name and their categories by label."""

from dataclasses import dataclass, replace

import numpy as np

from bornagain.model.features import ANY_OTHER, Domain, Feature, Label, list_some
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.splits import Split, stored
from bornagain.runtime.errors import BornAgainError


@dataclass(frozen=True, eq=False)
class Alignment:
    """Both models on the inputs that both can decide. A model ignores the features that it lacks.

    `places` says for each model where its own features are in the common domain. `unshared` names
    the values that only one of them takes, as (feature, category), with None for a missing value.
    """

    old: Forest
    new: Forest
    places: tuple[np.ndarray, np.ndarray]
    unshared: tuple[tuple[str, Label | None], ...]


def align(old: Forest, new: Forest) -> Alignment:
    if not set(old.classes) & set(new.classes):
        raise BornAgainError(
            f"The two models have no class in common: the old one has {list_some(old.classes)} "
            f"and the new one {list_some(new.classes)}. Fit them with the same labels."
        )
    old = old.restated(domain=old.domain.named_like(new.domain))
    new = new.restated(domain=new.domain.named_like(old.domain))
    features, routes = list(old.domain.features), list(old.routes_missing)
    places, unshared = _places(old.domain, new.domain), []
    for feature, routed, place in zip(new.domain.features, new.routes_missing, places, strict=True):
        if place == len(features):
            features.append(feature)
            routes.append(routed)
        else:
            routes[place] &= routed
            features[place], left_out = _shared(features[place], feature, routes[place])
            unshared += [(features[place].name, value) for value in left_out]
    if new.domain.named and not old.domain.named:
        features = [replace(f, name=n) for f, n in zip(features, new.domain.names, strict=True)]
    types = old.domain.input_types if old.domain.input_types.scaled else new.domain.input_types
    domain = Domain(tuple(features), old.domain.named or new.domain.named, types)
    both = np.arange(len(old.domain)), np.array(places)
    old, new = (
        moved(forest, domain, at, tuple(routes))
        for forest, at in zip((old, new), both, strict=True)
    )
    return Alignment(old, new, both, tuple(unshared))


def moved(forest: Forest, domain: Domain, places: np.ndarray, routes: tuple[bool, ...]) -> Forest:
    """A forest on another domain, which has its features at `places` and some of its categories."""
    pairs = zip(forest.domain.features, (domain.features[at] for at in places), strict=True)
    recoded = {
        index: (own, other)
        for index, (own, other) in enumerate(pairs)
        if (own.values, own.ordered) != (other.values, other.ordered)
    }
    changes = {"domain": domain, "routes_missing": routes, "link": None, "matching": None}
    if not recoded and np.array_equal(places, np.arange(len(domain))):
        return forest.restated(**changes)
    to = np.append(places, LEAF).astype(np.int32)
    members = (
        Member(replace(_recoded(m.nodes, recoded), feature=to[m.nodes.feature]), m.scores)
        for m in forest.members
    )
    return replace(forest, members=tuple(members), **changes)  # type: ignore[arg-type]


def _recoded(nodes: Nodes, features: dict[int, tuple[Feature, Feature]]) -> Nodes:
    """The same tests in other codes. `features` holds each changed feature before and after."""
    if not features:
        return nodes
    threshold = nodes.threshold.copy()
    codes = np.full(len(nodes), None) if nodes.codes is None else nodes.codes.copy()
    for index, (own, other) in features.items():
        own_codes, known = [own.code(category) for category in other.values], {}
        for node in np.flatnonzero(nodes.feature == index).tolist():
            if (test := (threshold[node], codes[node])) not in known:
                held = Split.of(own, test[0], False, test[1]).codes or ()
                members = frozenset(code for code, was in enumerate(own_codes) if was in held)
                known[test] = stored(other, members)
            threshold[node], codes[node] = known[test]
    return replace(nodes, threshold=threshold, codes=codes if any(codes) else None)


def _places(old: Domain, new: Domain) -> list[int]:
    """Where each of the new model's features is among the old one's, or after them."""
    if not (old.named and new.named):
        if len(old) != len(new):
            raise BornAgainError(
                f"The old model has {len(old)} features and the new one {len(new)}. Without names "
                "they cannot be matched: fit both on a DataFrame."
            )
        return list(range(len(old)))
    places: list[int] = []
    for name in new.names:
        place = old.find(name)
        is_taken = place is not None and old.names[place] != name and old.names[place] in new.names
        places.append(max([len(old) - 1, *places]) + 1 if place is None or is_taken else place)
    if min(places) >= len(old):
        raise BornAgainError(
            f"The two models have no feature in common: the old one has {list_some(old.names)} "
            f"and the new one {list_some(new.names)}."
        )
    return places


def _shared(old: Feature, new: Feature, routed: bool) -> tuple[Feature, list[Label | None]]:
    """The values of a feature that both models take, and those that only one does."""
    if bool(old.categories) != bool(new.categories):
        kinds = ("a category", "a number")[:: 1 if old.categories else -1]
        raise BornAgainError(
            f"{old.name!r} is {kinds[0]} to the old model and {kinds[1]} to the new one, "
            "so they cannot be compared."
        )
    # A model that decides unseen categories also decides those that only the other one knows.
    shared = tuple(
        each
        for each in dict.fromkeys((*old.categories, *new.categories))
        if all(each in f.categories or (f.other and f.find(each) is not None) for f in (old, new))
    )
    if old.categories and not shared:
        raise BornAgainError(
            f"The two models know no category of {old.name!r} in common: the old one has "
            f"{list_some(old.categories)} and the new one {list_some(new.categories)}."
        )
    missing = old.missing or new.missing
    left_out = [each for each in (*old.categories, *new.categories) if each not in shared]
    left_out += [ANY_OTHER] * (old.other != new.other)
    other = old.other and new.other
    feature = replace(old, categories=shared, missing=missing and routed, other=other)
    return feature, [*left_out, *[None] * (missing and not routed)]
