"""Streamlit's command line, with the imports and the first jobs begun before any visitor comes."""

import runpy

from bornagain.ui.session.jobs.processes import APP_MODULES, import_quickly, worker_context


def load_scoring_kernels() -> None:
    """Load the two kernels that apply a forest to rows, which pages and all jobs need.

    On a fresh install they are compiled here, once, while the workers' libraries are imported on
    another core. Otherwise every process would compile them for itself, before its first result.
    """
    import numpy as np

    from bornagain.model.features import Domain, Feature
    from bornagain.model.forest import Forest, Member
    from bornagain.model.nodes import ONE_LEAF

    members = (Member(ONE_LEAF, np.array([[1.0, 0.0]])),)
    Forest(Domain((Feature("x"),)), (0, 1), members, "soft", (False,)).decide(np.zeros((1, 1)))


if __name__ == "__main__":
    worker_context()
    import_quickly("bornagain.model.forest")
    load_scoring_kernels()
    import_quickly(*APP_MODULES, "streamlit")
    from bornagain.study.showing import follow_parent
    from bornagain.ui.session.opening import start_opening_jobs

    follow_parent()
    start_opening_jobs()
    runpy.run_module("streamlit", run_name="__main__")
