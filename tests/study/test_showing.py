"""`Study.show` from a script and from a notebook's kernel."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from bornagain import BornAgainError, Study
from tests.study.test_study_api import loans

ROOT = Path(__file__).parents[2]
PATIENCE = 180
SHOW = """
import bornagain
trained = bornagain.train_forest(bornagain.load_sample("iris"), "species", n_trees=2)
app = bornagain.Study(trained.forest, trained.X_train, title="Irises").show(browser=False)
print(app.port, app._process.pid, flush=True)
"""


def environment(folder):
    """Whatever is written to the current or the temporary folder lands in `folder`."""
    changes = {"TMPDIR": str(folder), "PYTHONPATH": str(ROOT)}
    return os.environ | changes | {"STREAMLIT_SERVER_ADDRESS": "localhost"}


def listening(server):
    """The server's addresses, once it has any."""
    deadline = time.monotonic() + PATIENCE
    while not (found := [c.laddr for c in server.net_connections() if c.status == "LISTEN"]):
        assert server.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline
        time.sleep(0.1)
    return [tuple(address) for address in found]


@contextmanager
def assert_ends(server):
    family, deadline = [server, *server.children(recursive=True)], time.monotonic() + PATIENCE

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    yield
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline, "The app outlived its parent"
        time.sleep(0.1)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.slow
def test_the_app_listens_on_this_computer_only_and_ends_with_a_killed_script(tmp_path):
    command = [sys.executable, "-c", SHOW + "app.wait()"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment(tmp_path), stdout=subprocess.PIPE
    ) as script:
        try:
            port, pid = map(int, script.stdout.readline().split())
            server = psutil.Process(pid)
            assert listening(server) == [("127.0.0.1", port)]
            assert files_in(tmp_path) == []
            with assert_ends(server):
                script.kill()
        finally:
            script.kill()


@pytest.mark.slow
def test_a_notebook_goes_on_while_the_app_runs(tmp_path):
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(PATIENCE, cwd=tmp_path, env=environment(tmp_path))
    outputs = []
    try:
        client.execute_interactive(SHOW + "app", output_hook=outputs.append, timeout=PATIENCE)
        shown = {each["msg_type"]: each["content"] for each in outputs}
        port, pid = map(int, shown["stream"]["text"].split())
        assert f'href="http://127.0.0.1:{port}"' in shown["execute_result"]["data"]["text/html"]
        manager.interrupt_kernel()
        server = psutil.Process(pid)
        assert listening(server) == [("127.0.0.1", port)]
        with assert_ends(server):
            manager.shutdown_kernel()
    finally:
        client.stop_channels()
        if manager.has_kernel:
            manager.shutdown_kernel(now=True)
    assert files_in(tmp_path) == []


def test_a_port_that_is_in_use_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BornAgainError, match="cannot use port"):
            Study(loans().model).show(port, browser=False)
