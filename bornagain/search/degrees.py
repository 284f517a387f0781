"""A bound on depth that needs no search: the function's degree.

Take each test to be 0 or 1. Then a function is a polynomial in the tests, and in one way only if no
term has two tests of one axis. A leaf on level d adds terms of at most d tests, so a term of more
shows that no such tree exists.

A node keeps no terms, only a checksum of those of each degree up to 14, in four bits. A checksum
that is not zero proves a term. One that is zero by chance merely weakens the bound. The arithmetic
is that of the field of 16 elements, where both adding and subtracting are exclusive or.
"""

from bornagain.runtime.jit import inner
from bornagain.search.machine import bit_length

N_VALUES = 16
_EACH_DEGREE = 0x111111111111111


@inner
def with_test(cut: int, otherwise: int, change: int) -> int:
    """The checksums of `otherwise + test * change`, in which `change` lacks the test's axis."""
    weight, product = (7 * cut + (cut >> 2)) % (N_VALUES - 1) + 1, 0
    for bit in range(4):
        product ^= change & -((weight >> bit) & 1)
        change = ((change & 7 * _EACH_DEGREE) << 1) ^ 3 * ((change >> 3) & _EACH_DEGREE)
    return (otherwise ^ (product << 4)) & 15 * _EACH_DEGREE


@inner
def least_degree(checksums: int) -> int:
    """With "and" as a product, "w and x, or y and z" is wx + yz - wxyz. It needs four levels:

    >>> votes = [f"(A if {a} <= 0 else B) if {b} <= 0 else B" for a, b in ("wx", "yz")]
    >>> diagram, root, _ = diagram_of(*votes, "A", for_depth=True)
    >>> print(least_degree(diagram.checksums[root]))
    4
    """
    return (bit_length(checksums | 1) - 1) >> 2
