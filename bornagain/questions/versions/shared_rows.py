"""The same rows as each of two models takes them, and on the domain that the two have in common."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bornagain.model.features import BY_POSITION, Feature, label_array
from bornagain.model.forest import Forest
from bornagain.model.refusals import Refusals
from bornagain.proof.alignment import Alignment, align
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_UNSEEN = -1.0  # in place of the code of a category that a model does not know


class Version(NamedTuple):
    """One of two models, the name of its file or class, and the rows as it is to be given them."""

    forest: Forest
    name: str = ""
    data: Any = None


class Reading(NamedTuple):
    """A version on the domain that its rows show, with those rows encoded in its own way."""

    version: Version
    rows: np.ndarray

    @property
    def decisions(self) -> np.ndarray:
        forest = self.version.forest
        return label_array(forest.classes).astype(object)[forest.decide(self.rows)]


@dataclass(frozen=True, eq=False)
class SharedRows:
    """Encoded `rows` of the common domain, with each model's own class, `before` and `after`.

    `apart` (rows, features) marks the cells that the two read as different values. There, `rows`
    has the old model's.
    """

    rows: np.ndarray
    before: np.ndarray
    after: np.ndarray
    apart: np.ndarray

    @classmethod
    def of(cls, both: Alignment, old: Reading, new: Reading) -> "SharedRows":
        domain = both.old.domain
        rows = np.full((len(old.rows), len(domain)), _UNSEEN)
        apart, is_set = np.zeros(rows.shape, bool), np.zeros(len(domain), bool)
        for reading, places in zip((old, new), both.places, strict=True):
            features = reading.version.forest.domain.features
            for own, place, values in zip(features, places, reading.rows.T, strict=True):
                shared = domain.features[place]
                values = _in_shared_codes(own, shared, values)
                if not is_set[place]:
                    rows[:, place], is_set[place] = values, True
                    continue
                first = rows[:, place]
                apart[:, place] = _read_apart(first, values, shared)
                if shared.categories:
                    rows[:, place] = np.where(first == _UNSEEN, values, first)
        for place, feature in enumerate(domain.features):
            if feature.categories:
                rows[rows[:, place] == _UNSEEN, place] = feature.other_code or 0
        return cls(rows, old.decisions, new.decisions, apart)

    @property
    def changed(self) -> np.ndarray:
        return np.asarray(self.before != self.after, bool)

    def best_change(self) -> int | None:
        """The first row that changes its class, and that both read alike if there is one."""
        for candidates in (self.changed & ~self.apart.any(axis=1), self.changed):
            if candidates.any():
                return int(candidates.argmax())
        return None


def read_both(old: Version, new: Version, budget: Budget) -> tuple[Reading, Reading, np.ndarray]:
    """Each model's reading of the rows that both take, and which rows those are."""
    masks = []
    for age, version in (("old", old), ("new", new)):
        try:
            masks.append(Refusals.by(version.forest, version.data).takes)
        except BornAgainError as error:
            raise BornAgainError(f"The {age} model cannot take these rows. {error}") from None
    takes = masks[0] & masks[1]
    if len(takes) and not takes.any():
        raise BornAgainError("Every row has a category or a missing value that one model lacks.")
    readings = []
    for forest, name, data in (old, new):
        data = Refusals(takes, ()).kept(data)
        forest, rows = forest.with_data(data, budget.part(0.1))
        readings.append(Reading(Version(forest, name, data), rows))
    return readings[0], readings[1], takes


def aligned(old: Forest, new: Forest) -> Alignment:
    """On the common domain, "any other" is a category that neither model knows.

    So it does not take the name of the one that a model's dummies leave out, if the other model
    knows that. And the models' own codes for an empty cell mean nothing there.
    """

    def plain(forest: Forest, other: Forest) -> Forest:
        known = {each for feature in other.domain.features for each in feature.categories}
        features = enumerate(forest.domain.features)
        taken = [index for index, feature in features if feature.left_out in known]
        domain = forest.domain.changed(taken, left_out=None)
        return forest.restated(domain=domain.changed(range(len(domain)), other_blank=None))

    return align(plain(old, new), plain(new, old))


def spelled_apart(old: Forest, new: Forest, both: Alignment) -> set[int]:
    """The shared features that no one column can give to both models with the same meaning.

    One model has numbers where the other has their digits as text, or codes where it has names, or
    the two take different kinds of empty cell for a missing value.
    """
    found, dummies = set(), {group.feature for group in old.domain.input_types.dummies}
    dummies.update(int(both.places[1][group.feature]) for group in new.domain.input_types.dummies)
    for theirs, place in zip(new.domain.features, both.places[1].tolist(), strict=True):
        if place >= len(old.domain):
            continue
        ours = old.domain.features[place]
        spellings = {str(each): each for each in ours.categories}
        by_text = ours.hashed or theirs.hashed or place in dummies  # then 1 and "1" are alike
        digits = any(spellings.get(str(each), each) != each for each in theirs.categories)
        codes = (ours.held_as == BY_POSITION) != (theirs.held_as == BY_POSITION)
        blanks = ours.missing_as != theirs.missing_as and both.old.domain.features[place].missing
        if (digits and not by_text) or codes or blanks:
            found.add(place)
    return found


def _in_shared_codes(own: Feature, shared: Feature, values: np.ndarray) -> np.ndarray:
    if not own.categories:
        return values
    found = map(shared.find, own.categories)
    codes = [_UNSEEN if code in (None, shared.other_code) else code for code in found]
    table = np.array([*codes, _UNSEEN, np.nan], float)
    return table[np.nan_to_num(values, nan=-1).astype(int)]


def _read_apart(old: np.ndarray, new: np.ndarray, shared: Feature) -> np.ndarray:
    """A category that one model has never seen is not read apart for that."""
    differs = (old != new) & ~(np.isnan(old) & np.isnan(new))
    if not shared.categories:
        return np.asarray(differs)
    is_gap = np.isnan(old) | np.isnan(new)
    return np.asarray(differs & (is_gap | ((old != _UNSEEN) & (new != _UNSEEN))))
