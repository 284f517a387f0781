"""Streamlit's command line, with the slow imports begun before the first visitor comes."""

import runpy

from bornagain.ui.session.jobs.processes import APP_MODULES, import_quickly, worker_context

if __name__ == "__main__":
    worker_context()
    import_quickly(*APP_MODULES, "streamlit")
    from bornagain.study.showing import follow_parent

    follow_parent()
    runpy.run_module("streamlit", run_name="__main__")
