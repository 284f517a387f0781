"""A write replaces a file only once the new one is whole."""

import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import bornagain
from bornagain.cli import main
from bornagain.runtime import files
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_can_write, write_bytes
from tests.runtime.disk import small_disk

pytest.importorskip("resource", reason="file-size limits and pipes need POSIX")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def tree():
    trained = bornagain.train_forest(bornagain.load_sample("iris"), "species", n_trees=2)
    return bornagain.convert(trained.forest).tree


@pytest.mark.parametrize("before", [{}, {"t.txt": b"old"}])
def test_a_failed_write_leaves_the_folder_as_it_was(tmp_path, before):
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BornAgainError, match=r"Cannot write .*t\.txt"), small_disk(100):
        write_bytes(tmp_path / "t.txt", b"x" * 1000)
    assert contents(tmp_path) == before


def test_an_interrupted_write_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    (tmp_path / "t.txt").write_bytes(b"old")
    monkeypatch.setattr(files.os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_bytes(tmp_path / "t.txt", b"new")
    assert contents(tmp_path) == {"t.txt": b"old"}


@pytest.mark.parametrize("ending", [".json", ".sql", ".py", ".svg"])
def test_a_failed_save_keeps_the_old_file(tmp_path, tree, ending):
    (tmp_path / f"t{ending}").write_bytes(b"old")
    with pytest.raises(BornAgainError, match="Cannot write"), small_disk(100):
        tree.save(tmp_path / f"t{ending}")
    assert contents(tmp_path) == {f"t{ending}": b"old"}


def test_failed_commands_leave_no_broken_file_or_copy(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    bornagain.load_sample("iris").to_csv("iris.csv", index=False)
    fit = ["fit", "iris.csv", "--target=species", "--trees=2", "-o", "tree.json"]
    assert main(fit) == 0
    (tmp_path / "out.csv").write_bytes(b"old")
    before = contents(tmp_path)
    with small_disk(100):
        assert main(["predict", "tree.json", "iris.csv", "-o", "out.csv"]) != 0
        assert main(fit) != 0
    assert contents(tmp_path) == before
    errors = capsys.readouterr().err
    assert "Cannot write out.csv" in errors
    assert "Nor could the tree be kept" in errors


def test_permissions_are_the_old_ones_or_the_usual_ones(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(0o640)
    for name in ("old", "new"):
        write_bytes(tmp_path / name, b"text")
    assert stat.S_IMODE((tmp_path / "old").stat().st_mode) == 0o640
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="root may write any file")
def test_a_read_only_file_is_not_replaced(tmp_path):
    (tmp_path / "t").touch(0o444)
    with pytest.raises(BornAgainError, match="Permission denied"):
        write_bytes(tmp_path / "t", b"new")
    assert contents(tmp_path) == {"t": b""}


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_stays_a_link(tmp_path, exists):
    if exists:
        (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "link").symlink_to("real")
    check_can_write(tmp_path / "link")
    assert (tmp_path / "real").exists() == exists
    write_bytes(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert contents(tmp_path) == {"link": b"new", "real": b"new"}


def test_a_folder_or_a_circle_of_links_is_refused(tmp_path):
    (tmp_path / "circle").symlink_to("circle")
    for path in (tmp_path, tmp_path / "circle"):
        with pytest.raises(BornAgainError, match="Cannot write"):
            check_can_write(path)


def test_the_longest_name_can_be_written(tmp_path):
    write_bytes(tmp_path / ("n" * 255), b"text")
    assert contents(tmp_path) == {"n" * 255: b"text"}


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_can_write(pipe)
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        write_bytes(pipe, b"text")
    assert received.result() == b"text"
    assert pipe.is_fifo()


def test_redirected_output_is_added_to(tmp_path):
    (tmp_path / "log").write_bytes(b"before ")
    code = "from bornagain.runtime.files import *; write_bytes('/dev/stdout', b'text '); print('.')"
    with (tmp_path / "log").open("ab") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert contents(tmp_path) == {"log": b"before text .\n"}
