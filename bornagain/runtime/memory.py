"""How much memory a call can have, and arrays that take it up only as they are written."""

import math
import mmap
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import psutil

STACK_BYTES = 255 * 2**20  # kernels recurse once per hyperplane; Windows allows under 256 MB
_SPARE_ADDRESSES = STACK_BYTES + 200 * 2**20  # for a kernel's thread, its heap and its code
_ADDRESSES_PER_BYTE = 4  # the search reserves several arrays, any of which may fill the limit
_HUGE_PAGE = 2**21
_LEAST_FOR_HUGE_PAGES = 8 * _HUGE_PAGE
_ON_SMALL_PAGES = 2**18  # an array's first bytes: a small search would not fill a huge page


def most_memory(n_threads: int = 1) -> float:
    """The largest memory limit that this machine, and `ulimit -v` or `-d`, leave room for."""
    addresses = _free_addresses() - n_threads * _SPARE_ADDRESSES
    return min(0.9 * _installed(), addresses / _ADDRESSES_PER_BYTE)


@cache
def _installed() -> int:
    return int(psutil.virtual_memory().total)


def _free_addresses() -> float:
    if sys.platform != "linux":  # the others do not enforce these limits
        return math.inf
    import resource

    limits = {"vms": resource.RLIMIT_AS, "data": resource.RLIMIT_DATA}
    free = [
        most - getattr(psutil.Process().memory_info(), used)
        for used, limit in limits.items()
        if (most := resource.getrlimit(limit)[0]) != resource.RLIM_INFINITY
    ]
    return min(free, default=math.inf)


def reserve(count: int, dtype: Any) -> np.ndarray:
    """Zeros that start on a page, and take up memory only once they are written.

    `np.zeros` may reuse what an earlier call has freed, and then writes all of it at once.
    """
    pages = mmap.mmap(-1, count * np.dtype(dtype).itemsize + _HUGE_PAGE, access=mmap.ACCESS_COPY)
    start = -(np.frombuffer(pages, np.uint8).ctypes.data + _ON_SMALL_PAGES) % _HUGE_PAGE
    if sys.platform == "linux" and len(pages) > _LEAST_FOR_HUGE_PAGES:
        with suppress(OSError):  # a system may be built without huge pages
            pages.madvise(mmap.MADV_HUGEPAGE, start + _ON_SMALL_PAGES)
    return np.frombuffer(pages, dtype, count, start)
