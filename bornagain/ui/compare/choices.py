"""What the visitor chose to look at. It outlasts the controls, other pages and a reload."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from bornagain.ui.session.workspace import Workspace


@dataclass
class PageChoices:
    """`member` is the number of one of the forest's trees, from 1."""

    view: str = "all"
    member: int = 1

    @classmethod
    def of(cls, workspace: Workspace) -> "PageChoices":
        return workspace.memo("compare choices", None, cls)

    def setter(self, name: str) -> Callable[[Any], None]:
        return partial(setattr, self, name)
