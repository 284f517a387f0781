"""What a model's library makes of the form that rows come in, before any tree sees them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Dummies:
    """The 0/1 columns of a feature's first categories and then, if `for_missing`, of no value."""

    feature: int
    columns: tuple[str, ...]
    for_missing: bool = False

    @property
    def n_named(self) -> int:
        return len(self.columns) - self.for_missing


@dataclass(frozen=True)
class InputTypes:
    """The defaults describe a model that decides by the values alone.

    `absent` is what an entry means that a sparse matrix leaves out, and `integers` what an array
    of integers becomes. Each is "unknown" where that depends on steps in front of the model.

    A scaler computes in the type of its input. `scaled` holds the position of each feature that
    goes through one, with the size, in the feature's units, of all that is added to it on the way.
    `narrow` holds those of them that were read for rows of less than float64.

    `floors` holds each feature that goes through a curve, such as a logarithm, with the largest
    value for which that has no finite result.

    If the model takes some features as `dummies`, then `spread_names` are all of its columns.

    Two fields let an export read the user's own table. `labels` are the labels of the features'
    columns in the reference rows, if those were not text. `given_as_dummies` are the features that
    a table given to `save` holds only as 0/1 columns.
    """

    absent: Literal["zero", "missing", "unknown"] = "zero"
    integers: Literal["exact", "float32", "unknown"] = "exact"
    scaled: tuple[tuple[int, float], ...] = ()
    narrow: tuple[int, ...] = ()
    floors: tuple[tuple[int, float], ...] = ()
    dummies: tuple[Dummies, ...] = ()
    spread_names: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    given_as_dummies: tuple[int, ...] = ()
