# ruff: noqa: F401
from bornagain.study.contents import Converted, Options, Request, Role, WithinItems
from bornagain.study.contents import StudyContents as Work
