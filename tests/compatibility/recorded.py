"""What `make.py` recorded of each release."""

import json
import zipfile
from pathlib import Path

FOLDER = Path(__file__).parent
RELEASES = sorted(path.stem for path in FOLDER.glob("*.zip"))


def files(*endings):
    """The recorded files with these endings, as "release/case/name"."""
    names = []
    for release in RELEASES:
        with zipfile.ZipFile(FOLDER / f"{release}.zip") as archive:
            names += [f"{release}/{name}" for name in archive.namelist()]
    return [name for name in names if name.endswith(endings)]


def content(name):
    release, member = name.split("/", 1)
    with zipfile.ZipFile(FOLDER / f"{release}.zip") as archive:
        return archive.read(member)


def expected(name):
    """The rows that the objects of a file's case were asked about, and their answers by name."""
    release, case, *_ = name.split("/")
    document = json.loads(content(f"{release}/{case}/answers.json"))
    return document["rows"], document["answers"]


def offered(release):
    return json.loads((FOLDER / f"{release}.json").read_text())
