from hypothesis import given
from hypothesis import strategies as st

from bornagain.figures.labels import CHARACTER, LINE, labels_across, shortened

PARTS = st.sampled_from(["a", "b", " ", "1. ", "…", "the same long words ", "x" * 9])
NAMES = st.lists(st.lists(PARTS, min_size=1).map("".join), min_size=1, max_size=30, unique=True)


@given(NAMES, st.integers(8, 30))
def test_shortened_names_fit_and_never_read_alike(names, most):
    texts = shortened(names, most)
    assert len(set(texts)) == len(names)
    assert max(map(len, texts)) <= most


def test_a_name_keeps_the_part_that_tells_it_apart():
    names = [f"Outpatient clinic of the {side} district" for side in ("northern", "eastern")]
    assert shortened([*names, "Home", "A name that is long and unlike the rest"], 24) == [
        "Outpatie…of the norther…",
        "Outpatie…of the eastern…",
        "Home",
        "A name that is long and…",
    ]


@given(NAMES, st.floats(11, 200))
def test_labels_across_keep_to_their_room(names, room):
    labels = labels_across(names, room)
    assert len(labels.lines) == len(names)
    if labels.angle == 0:
        assert max(len(line) for lines in labels.lines for line in lines) * CHARACTER <= room
    elif labels.angle == 45:
        assert room / 2**0.5 >= LINE - 0.1


def test_labels_stay_level_where_they_can():
    names = ["repaid so far", "critical"]
    assert labels_across(names, 60).lines == [["repaid", "so far"], ["critical"]]
    assert [labels_across(names, room).angle for room in (60, 30, 12)] == [0, 45, 90]
