import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bornagain.ui.session.render_limit import Turns


def enter(turns, entered):
    with turns.take():
        entered.set()


def test_the_next_page_waits_until_one_ends_even_by_an_error():
    turns, entered = Turns(1, 600), threading.Event()
    with ThreadPoolExecutor() as pool:
        with pytest.raises(KeyError), turns.take():
            pool.submit(enter, turns, entered)
            assert not entered.wait(0.1)
            raise KeyError
        assert entered.wait(60)


@pytest.mark.parametrize(("at_once", "seconds"), [(2, 600), (1, 0.01)])
def test_a_free_place_or_a_slow_page_lets_the_next_in(at_once, seconds):
    turns, entered = Turns(at_once, seconds), threading.Event()
    with ThreadPoolExecutor() as pool, turns.take():
        pool.submit(enter, turns, entered)
        assert entered.wait(60)
