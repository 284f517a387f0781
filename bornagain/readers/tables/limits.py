"""How large a table may be."""

from bornagain.runtime.errors import BornAgainError

MAX_CELLS = 50_000_000
MAX_COLUMNS = 20_000


def check_cells(n_cells: int, name: str) -> None:
    if n_cells > MAX_CELLS:
        raise BornAgainError(
            f"{name} has more than {MAX_CELLS:,} cells, which is the limit for a table. "
            "Keep fewer rows or columns."
        )


def check_shape(n_rows: int, n_columns: int, name: str) -> None:
    if n_columns > MAX_COLUMNS:
        raise BornAgainError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit for a table."
        )
    check_cells(n_rows * n_columns, name)
