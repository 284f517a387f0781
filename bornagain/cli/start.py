"""`bornagain`: start the app, perhaps on a saved study."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from bornagain.runtime.files import read_bytes
from bornagain.study.server_command import server_command


def run(options: Namespace) -> int:
    command = server_command()
    if options.open is not None:
        from bornagain.study.saved.file import open_study  # slow to import

        open_study(read_bytes(options.open), options.open)  # a bad file is refused here
        os.environ["BORNAGAIN_STUDY"] = str(Path(options.open).resolve())
    if options.port is not None:
        command.append(f"--server.port={options.port}")
    if options.no_browser:
        command.append("--server.headless=true")
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach the server itself
    return subprocess.call(command)
