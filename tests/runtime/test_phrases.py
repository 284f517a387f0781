from dataclasses import replace

import numpy as np

from bornagain import convert
from bornagain.conversion.summary import summarise
from bornagain.conversion.task import make_task
from bornagain.runtime.phrases import percent
from tests.strategies import numbers, random_forest


def test_nearly_all_is_never_shown_as_all():
    shown = [percent(share, 1) for share in (0, 1e-9, 0.99999, 1)]
    assert shown == ["0.0%", "0.1%", "99.9%", "100.0%"]


def test_one_disagreement_in_thousands_is_not_worded_as_full_agreement():
    forest = random_forest(1, numbers(6), 9, 3)
    result = convert(forest, "approximate", data=np.zeros((10, 6)))
    claim = replace(result.tree.claim, agreement=4999 / 5000, held_out=5000)
    result = replace(result, tree=replace(result.tree, claim=claim))
    assert "99.9% of 5,000 rows" in claim.meaning(result.tree.region)
    assert "99.9% agreement" in summarise(result, make_task(forest, None, None))
