# ruff: noqa: F401
from bornagain.study.calls import (
    audit_study,
    changes_of_case,
    group_columns,
    groups_of_study,
    survey_study,
)
from bornagain.study.versions import OtherVersion as Rival
from bornagain.study.versions import VersionComparison as Compared
from bornagain.study.versions import compare_study, table_of
