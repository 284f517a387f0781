"""One visitor's tables cannot take more of the server's memory than the host allows."""

from dataclasses import replace

import pytest

from bornagain.ui.session.jobs.scheduler import shared_scheduler
from tests.ui.test_forest_page import TABLE, start_from


@pytest.mark.parametrize(("n_rows", "is_kept"), [(300_000, False), (100_000, True)])
def test_a_file_or_the_table_in_it_is_refused_above_the_bound(visit, monkeypatch, n_rows, is_kept):
    visitor, scheduler = start_from(visit, TABLE), shared_scheduler()
    monkeypatch.setattr(scheduler, "host", replace(scheduler.host, visitor_memory=1e6))
    visitor.upload("A table", "large.csv", b"a,b\n" + b"1,2\n3,4\n" * (n_rows // 2))
    assert "that the server allows for one visitor" in visitor.text
    assert bool(visitor.workspace.uploads) == is_kept
