"""Streamlit's command line, with the slow imports begun before the first visitor comes."""

from bornagain.ui.session.jobs.processes import APP_MODULES, import_quickly, worker_context

if __name__ == "__main__":
    worker_context()
    import_quickly(*APP_MODULES, "streamlit.web.cli")
    from streamlit.web import cli

    cli.main(prog_name="streamlit")
