import pytest

from bornagain.runtime.phrases import percent, percents


def test_nearly_all_is_never_shown_as_all():
    shown = [percent(share, 1) for share in (0, 1e-9, 0.0002, 0.5, 0.99999, 1 - 1e-9, 1)]
    assert shown == ["0.0%", "0.0001%", "0.02%", "50.0%", "99.999%", "99.9999%", "100.0%"]


@pytest.mark.parametrize(
    ("shares", "shown"),
    [
        ([0.002, 0.001, 0.997], "0.2% 0.1% 99.7%"),
        ([0.006, 0.007, 0.987], "0.6% 0.7% 98.7%"),
        ([0, 0.25, 0.75], "0% 25% 75%"),
        ([1 / 3] * 3, "33.3% 33.3% 33.3%"),
    ],
)
def test_parts_add_up_to_their_whole(shares, shown):
    assert percents(shares) == shown.split()
