"""Why the problem is NP-hard: a forest can encode any 3-SAT formula."""

from collections.abc import Sequence

from bornagain.lesson.sketch import Sketch, SketchSplit, forest_of
from bornagain.model.forest import Forest

Clause = tuple[int, int, int]  # n stands for the nth variable, counted from 1, and -n for "not" it

VARIABLES = "abcd"
FALSE, TRUE = 0, 1

# Each clause rules out two of the 16 assignments that no other rules out, so the last leaves none.
FORMULA: tuple[Clause, ...] = (
    (1, 2, 3),
    (-1, 3, -4),
    (1, -2, 4),
    (-1, -2, -3),
    (1, 2, -3),
    (-1, 3, 4),
    (1, -2, -4),
    (-1, 2, -3),
)


def formula_forest(clauses: Sequence[Clause]) -> Forest:
    """A forest that says "true" exactly where every clause holds. A value above 0 is true.

    Each of the m clauses has a tree that votes for it, and m - 1 more trees always vote "false".
    So "true" has a majority only with all m votes, and the smallest identical tree is the single
    leaf "false" exactly if the formula cannot be satisfied.
    """
    against = [FALSE] * (len(clauses) - 1)
    return forest_of([*map(_clause_tree, clauses), *against], VARIABLES, ("false", "true"))


def spell(clause: Clause) -> str:
    literals = (f"{'¬' * (literal < 0)}{VARIABLES[abs(literal) - 1]}" for literal in clause)
    return " or ".join(literals)


def _clause_tree(clause: Clause) -> Sketch:
    tree: Sketch = FALSE
    for literal in reversed(clause):
        if_false, if_true = (tree, TRUE) if literal > 0 else (TRUE, tree)
        tree = SketchSplit(abs(literal) - 1, 0, if_false, if_true)
    return tree
