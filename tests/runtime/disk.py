"""A disk that is full."""

from contextlib import contextmanager

import pytest


@contextmanager
def small_disk(n_bytes):
    """No file grows past `n_bytes` meanwhile."""
    resource = pytest.importorskip("resource", reason="file-size limits need POSIX")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        # An import would leave its bytecode cut short, which breaks that module for good.
        patch.setattr("sys.dont_write_bytecode", True)
        resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
