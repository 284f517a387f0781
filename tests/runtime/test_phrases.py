from bornagain.runtime.phrases import percent


def test_nearly_all_is_never_shown_as_all():
    shown = [percent(share, 1) for share in (0, 1e-9, 0.99999, 1)]
    assert shown == ["0.0%", "0.1%", "99.9%", "100.0%"]
