"""The command that starts the app. It imports little, so that `bornagain` starts quickly."""

import sys

from bornagain.runtime.files import APP_SCRIPT


def server_command() -> list[str]:
    # Streamlit takes the address and turns telemetry off from .streamlit/ beside the script.
    # -P keeps the user's own files in the current folder from being imported in place of ours.
    return [sys.executable, "-P", "-m", "bornagain.ui.server", "run", str(APP_SCRIPT)]
