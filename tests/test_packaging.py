"""The wheel holds the whole app, and its command starts it from any folder."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import bornagain

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the unpacked wheel, built by way of the source archive."""
    folder = tmp_path_factory.mktemp("wheel")
    command = [sys.executable, "-m", "build", "--no-isolation", "-x", "--outdir", folder, ROOT]
    subprocess.run(command, cwd=folder, check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def files_under(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in paths}


def test_the_wheel_holds_every_file_and_the_command(installed):
    assert files_under(ROOT / "bornagain") <= files_under(installed / "bornagain")
    for name in ("pages", "sample_data"):
        assert files_under(ROOT / name) == files_under(installed / "bornagain/_app" / name)
    entry_points = next(installed.glob("*.dist-info/entry_points.txt")).read_text()
    assert "bornagain = bornagain.cli:main" in entry_points


def test_the_installed_app_shows_its_first_page(installed, tmp_path):
    script = (
        "from streamlit.testing.v1 import AppTest\n"
        "from bornagain.runtime.files import APP_SCRIPT\n"
        "page = AppTest.from_file(APP_SCRIPT, default_timeout=120).run()\n"
        "print(APP_SCRIPT, bool(page.title or page.header), len(page.exception), len(page.error))"
    )
    environment = os.environ | {"PYTHONPATH": str(installed)}
    shown = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert shown.strip() == f"{installed.resolve() / 'bornagain/_app/app.py'} True 0 0"


def test_the_command_serves_on_localhost_only(installed, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "streamlit.py").write_text("raise SystemExit('a file of the user was imported')")
    command = [sys.executable, "-P", "-m", "bornagain", "--no-browser", "--port", str(port)]
    server = psutil.Popen(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(installed)})
    try:
        deadline = time.monotonic() + 90
        while not (addresses := listening(server)):
            assert server.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.1)
        assert addresses <= {"127.0.0.1", "::1"}
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert direct.open(f"http://localhost:{port}/_stcore/health", timeout=60).read() == b"ok"
    finally:
        for process in (*server.children(recursive=True), server):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


def listening(server):
    connections = []
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):  # the opening jobs' processes come and go
            connections += process.net_connections()
    return {each.laddr.ip for each in connections if each.status == psutil.CONN_LISTEN}


def test_every_public_name_exists_and_no_other():
    assert [getattr(bornagain, name).__name__ for name in bornagain.__all__] == bornagain.__all__
    assert not hasattr(bornagain, "nonsense")


def test_converting_does_not_import_scikit_learn_or_streamlit():
    script = (
        "import sys, bornagain; bornagain.convert, bornagain.load_tree\n"
        "print(sorted({'sklearn', 'streamlit'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"[]"
