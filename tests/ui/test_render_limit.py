import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bornagain.ui.session.render_limit import RenderLimit


def enter(limit, entered):
    with limit.take():
        entered.set()


def test_the_next_page_waits_until_one_ends_even_by_an_error():
    limit, entered = RenderLimit(1, 600), threading.Event()
    with ThreadPoolExecutor() as pool:
        with pytest.raises(KeyError), limit.take():
            pool.submit(enter, limit, entered)
            assert not entered.wait(0.1)
            raise KeyError
        assert entered.wait(60)


@pytest.mark.parametrize(("at_once", "seconds"), [(2, 600), (1, 0.01)])
def test_a_free_place_or_a_slow_page_lets_the_next_in(at_once, seconds):
    limit, entered = RenderLimit(at_once, seconds), threading.Event()
    with ThreadPoolExecutor() as pool, limit.take():
        pool.submit(enter, limit, entered)
        assert entered.wait(60)
