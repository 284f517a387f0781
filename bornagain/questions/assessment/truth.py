"""The true classes that a user gives beside some rows."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.questions.arguments import true_classes


def true_classes_of(forest: Forest, y: Any, n_rows: int, rows_name: str) -> np.ndarray:
    """Each label's class index, or -1 for a blank one."""
    of: Any = SimpleNamespace(classes=forest.classes, claim=forest)
    return true_classes(of, y, np.empty(n_rows), ("y", rows_name))
