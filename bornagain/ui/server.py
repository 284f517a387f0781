"""Streamlit's command line, with the imports and the first jobs begun before any visitor comes."""

import runpy

from bornagain.ui.session.jobs.processes import APP_MODULES, import_quickly, worker_context

if __name__ == "__main__":
    worker_context()
    import_quickly(*APP_MODULES, "streamlit")
    from bornagain.study.showing import follow_parent
    from bornagain.ui.session.opening import start_opening_jobs

    follow_parent()
    start_opening_jobs()
    runpy.run_module("streamlit", run_name="__main__")
