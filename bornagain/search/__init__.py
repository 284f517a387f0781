"""Ways of finding a tree. None is trusted: `proof` checks what they return.

The kernels' worked examples run with `NUMBA_DISABLE_JIT=1`. They write a tree as an expression, and
take `grid_of`, `diagram_of` and `bounds_of` from tests/search/examples.py.
"""
