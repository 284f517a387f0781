"""Give the memory of finished work back to the system."""

import ctypes
import gc
import sys

import pyarrow


def tidy() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)  # glibc otherwise keeps what was freed
