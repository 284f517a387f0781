"""Ask each page's question of the opening sample, so that its kernels are compiled beforehand."""

import os
import sys

import psutil

from bornagain.ui.session.jobs.child import end_with_server


def warm_up() -> None:
    """Runs in a process of its own, which takes only the time that nobody else wants."""
    end_with_server()
    if sys.platform == "win32":
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)
    else:
        os.nice(19)
    import bornagain  # slow, and not needed by the server
    from bornagain.questions.shap.compute import overview
    from bornagain.study.sources import SampleSource

    study = SampleSource().build()
    forest, rows = study.forest, study.frame(study.train)
    assert rows is not None
    bornagain.convert(forest, "exact", data=rows)
    overview(forest, forest.encode(rows), forest.encode(rows))
    for method in ("sampling", "approximate"):
        bornagain.convert(forest, method, data=rows, max_leaves=2)
    bornagain.find_rules(forest, rows, max_rules=1, time_limit=0.2)
    tree = bornagain.convert(forest, "exact", "depth-leaves").tree
    bornagain.find_reasons(forest, rows[:1], data=rows)
    bornagain.find_changes(forest, rows[:1], data=rows)
    bornagain.audit(forest, ignores=list(rows), data=rows)
    bornagain.verify(forest, bornagain.load_forest(tree))
