"""What surrounds every page: navigation, the study's menu, and the handling of errors."""

import json
import logging
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st
from starlette.formparsers import MultiPartParser

from bornagain.runtime.errors import BornAgainError
from bornagain.ui.controls import EndOfPage
from bornagain.ui.session.jobs.scheduler import shared_scheduler
from bornagain.ui.session.render_limit import RenderLimit
from bornagain.ui.session.streamlit_internals import share_state_locks
from bornagain.ui.text import escape

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

    from bornagain.ui.session.workspace import Workspace

PAGES = ("forest", "rules", "compare", "slices", "explain", "audit", "learn")
INTERNAL_ERROR = (
    "Something went wrong on this page, through no fault of yours. Your forest and trees are "
    "kept: change a setting or open another page. The details are in the server's log."
)

_RENDER_LIMIT = RenderLimit(2, seconds=2.0)
_HAS_STUDY = "a study was shown"
_run = threading.local()


@_RENDER_LIMIT.take()
def run_app(script: str) -> None:
    """Show the navigation and the chosen page of the app whose main script is given."""
    st.set_page_config(layout="wide", page_icon="\N{DECIDUOUS TREE}", initial_sidebar_state=290)
    page = _navigate(Path(script).parent)
    st.set_page_config(page_title=f"{page.title} \N{MIDDLE DOT} bornagain")
    st.html(Path(__file__).with_name("shell.css"))
    script_text = Path(__file__).with_name("shell.js").read_text("utf-8")
    script_text += f"openAtTop({json.dumps(page.url_path)});"
    st.html(f"<script>{script_text}</script>", unsafe_allow_javascript=True)
    st.logo(str(Path(__file__).with_name("logo.svg")))
    _run.in_shell = True
    share_state_locks()
    # Starlette would move an upload of over 1 MB to a temporary file. Streamlit limits the size.
    MultiPartParser.spool_max_size = 2 * st.get_option("server.maxUploadSize") * 2**20
    try:
        shared_scheduler()  # a worker starts while the page's own modules are imported
        _run.workspace, above = None, st.container()
        with suppress(EndOfPage):
            page.run()
        _show_study_bar(_run.workspace, above)
    except BornAgainError as error:
        st.error(escape(error))
    except Exception:
        logging.getLogger(__name__).exception("The page %s failed", page.title)
        st.error(INTERNAL_ERROR)


def start_page(script: str) -> "Workspace":
    """The first call of every page, with its `__file__`. Returns the visitor's workspace."""
    if not getattr(_run, "in_shell", False):
        # Until `st.navigation` has run once, a server answers a deep link with the bare page.
        _navigate(Path(script).parent.parent)
        st.rerun()
    from bornagain.ui.session.workspace import Workspace

    _run.workspace = workspace = Workspace.current()
    workspace.shown = None
    workspace.page = Path(script).stem
    return workspace


def _show_study_bar(workspace: "Workspace | None", above: "DeltaGenerator") -> None:
    """What belongs to the study on the page, whichever page that is."""
    if workspace is None:
        return
    from bornagain.ui.session.returning import show_lost_work
    from bornagain.ui.studies.menu import show_menu
    from bornagain.ui.studies.set_aside import show_set_aside
    from bornagain.ui.studies.trust import show_trust

    with above:
        if workspace.shown is not None and (title := workspace.shown.title):
            st.set_page_config(page_title=title)
            st.container(key="study-title").caption(f"**{escape(title)}**")
        show_lost_work()
        if workspace.shown is not None:
            show_trust(workspace, workspace.shown)
        show_set_aside(workspace)
    if workspace.shown is not None:
        workspace.memo(_HAS_STUDY, None, lambda: True)
        show_menu(workspace, workspace.shown)
    elif workspace.page == "learn" and workspace.remembered(_HAS_STUDY):
        show_menu(workspace, workspace.carried.study)  # the lessons have forests of their own


def _navigate(root: Path) -> st.Page:
    # No icons: the browser would fetch a page's icon from the internet, to use it on the tab.
    pages = [
        st.Page(root / "pages" / f"{name}.py", title=name.capitalize(), url_path=name)
        for name in PAGES
    ]
    # A default page has no address of its own, so this one only forwards to the first.
    home = st.Page(
        lambda: st.switch_page(pages[0]),
        title="Forest",
        url_path="home",
        default=True,
        visibility="hidden",
    )
    return st.navigation([home, *pages], position="top")
