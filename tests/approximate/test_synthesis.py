import numpy as np

from bornagain.approximate.synthesis import rows_by_feature
from bornagain.model.features import Domain, Feature

TOWN = Feature("town", "categorical", categories=tuple("abcd"))
DOMAIN = Domain((Feature("x"), Feature("twice x"), Feature("n", "integer", missing=True), TOWN))


def test_rows_made_by_feature_are_new_and_valid_and_keep_close_columns_together():
    random = np.random.default_rng(0)
    x, n = random.normal(size=1000), random.choice([1, 5, 9, np.nan], 1000)
    rows = np.column_stack([x, 2 * x + random.normal(0, 0.01, 1000), n, 2 * (x > 0)])
    made = rows_by_feature(rows, random.random((1000, 1)), DOMAIN, 3000, random)
    assert np.corrcoef(made[:, 0], made[:, 1])[0, 1] > 0.98
    assert np.mean(made[:, 3] == 2 * (made[:, 0] > 0)) > 0.98
    assert not np.isin(made[:, 0], x[(x > x.min()) & (x < x.max())]).any()
    assert x.min() <= made[:, 0].min() and made[:, 0].max() <= x.max()
    assert set(made[:, 3]) == {0, 2} and (np.nan_to_num(made[:, 2]) % 1 == 0).all()
    assert 0.2 < np.isnan(made[:, 2]).mean() < 0.3
