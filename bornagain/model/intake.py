"""What a model's library makes of the form that rows come in, before any tree sees them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Intake:
    """The defaults describe a model that decides by the values alone.

    `absent` is what an entry means that a sparse matrix leaves out, and `integers` what an array
    of integers becomes. Each is "unknown" where that depends on steps in front of the model.

    A scaler computes in the type of its input. `scaled` holds the position of each feature that
    goes through one, with the size, in the feature's units, of all that is added to it on the way.
    `narrow` holds those of them that were read for rows of less than float64.
    """

    absent: Literal["zero", "missing", "unknown"] = "zero"
    integers: Literal["exact", "float32", "unknown"] = "exact"
    scaled: tuple[tuple[int, float], ...] = ()
    narrow: tuple[int, ...] = ()
