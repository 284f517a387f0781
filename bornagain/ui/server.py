"""Streamlit's command line, with the slow imports begun before the first visitor comes."""

import gc
import importlib

from bornagain.ui.jobs.processes import APP_MODULES, worker_context

if __name__ == "__main__":
    worker_context()
    gc.disable()
    for name in APP_MODULES:
        importlib.import_module(name)
    from streamlit.web import cli

    gc.freeze()  # modules are never garbage, so no collection has to look through them
    gc.enable()
    cli.main(prog_name="streamlit")
