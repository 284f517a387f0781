"""A list of proven regions, and what exchanging one of them does to the rows that it covers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Candidate:
    """A proven region, as a mask of levels, with a bit for each row that it covers."""

    label: int
    mask: np.ndarray
    bits: np.ndarray

    @classmethod
    def of(cls, label: int, mask: np.ndarray, covers: np.ndarray) -> "Candidate":
        return cls(label, mask, _packed(covers))


@dataclass(frozen=True, eq=False)
class Cover:
    """Some regions, each of which covers a row that no other does."""

    n_rows: int
    chosen: tuple[Candidate, ...] = ()

    @cached_property
    def labels(self) -> set[int]:
        return {candidate.label for candidate in self.chosen}

    @cached_property
    def n_covered(self) -> int:
        return int(_count(self._tally[0]))

    @property
    def worth(self) -> tuple[int, int, int]:
        """Greater is better: classes come first, then rows, then a shorter list."""
        return len(self.labels), self.n_covered, -len(self.chosen)

    @cached_property
    def own_rows(self) -> np.ndarray:
        """For each region, how many rows it alone covers."""
        return _count(self._bits & ~self._tally[1])

    def open_rows(self, without: Candidate | None = None) -> np.ndarray:
        """Which rows are left uncovered, if one region is taken away."""
        covered, twice = self._tally
        bits = ~covered if without is None else ~covered | without.bits & ~twice
        return np.unpackbits(bits.view(np.uint8), count=self.n_rows).view(bool)

    def taking(self, candidate: Candidate, size: int) -> "Cover":
        """With one more region, less those that then add nothing or, past `size`, the least."""
        cover = Cover(self.n_rows, (*self.chosen, candidate))
        while len(cover.chosen) > 1:
            labels = [each.label for each in cover.chosen]
            is_only = np.bincount(labels)[labels] == 1
            loss = (cover.own_rows + is_only * self.n_rows)[:-1]
            if loss.min() and len(cover.chosen) <= size:
                break
            leaving = int(loss.argmin())
            cover = Cover(self.n_rows, cover.chosen[:leaving] + cover.chosen[leaving + 1 :])
        return cover if cover.own_rows[-1] else self

    def bettered(self, pool: list[Candidate]) -> "Cover":
        """After each region in turn has met the one of a pool that would do best in its place."""
        cover, bits = self, np.array([each.bits for each in pool])
        for leaving in self.chosen:
            if leaving in cover.chosen:
                others = Cover(self.n_rows, tuple(c for c in cover.chosen if c is not leaving))
                entering = pool[_count(bits & ~others._tally[0]).argmax()]
                exchanged = others.taking(entering, len(self.chosen))
                cover = max(cover, exchanged, key=lambda each: each.worth)
        return cover

    @cached_property
    def _bits(self) -> np.ndarray:
        words = -(-self.n_rows // 64)
        return np.array([each.bits for each in self.chosen], np.uint64).reshape(-1, words)

    @cached_property
    def _tally(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows covered at least once, and at least twice."""
        so_far = np.bitwise_or.accumulate(self._bits)
        return np.bitwise_or.reduce(self._bits), np.bitwise_or.reduce(so_far[:-1] & self._bits[1:])


def _packed(rows: np.ndarray) -> np.ndarray:
    return np.packbits(np.append(rows, np.zeros(-len(rows) % 64, bool))).view(np.uint64)


def _count(bits: np.ndarray) -> np.ndarray:
    counts: np.ndarray = np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
    return counts
