"""TargetEncoder, which gives each category a number, or one for each class."""

from bornagain.readers.columns import Column
from bornagain.readers.limits import within_limit
from bornagain.readers.scikit.encoders import Encodings
from bornagain.readers.stored.records import Record, plain, scalars


def target_encode(encoder: Record, columns: list[Column], encodings: Encodings) -> list[Column]:
    """A category that the encoder never saw gets the target's mean."""
    if encoder.text("target_type_") == "multiclass":
        means = scalars(encoder["target_mean_"])
    else:
        means = [encoder.number("target_mean_")]
    within_limit(len(columns) * len(means), "features")
    encoded = []
    for index, column in enumerate(columns):
        for output, mean in enumerate(means):
            numbers = plain(encoder["encodings_"][index * len(means) + output]).astype(float)
            codes = dict(zip(encodings.categories(encoder, index), numbers.tolist(), strict=True))
            encoded.append(encodings.encode(encoder, column, codes, mean, ordered=False))
    return encoded
