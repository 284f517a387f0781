"""Files that are made when their button is clicked."""

import re
import threading
import zlib
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any, Literal

from streamlit import runtime

from bornagain.model.region import Region
from bornagain.study.data import StudyData
from bornagain.text.conditions import region_text
from bornagain.ui.session.workspace import Workspace

_HELD_SECONDS = 60
_slots = cycle(range(1000))


def keep_for_report(
    workspace: Workspace,
    kind: Literal["drivers", "groups", "survey", "versions", "case"],
    result: Any,
) -> None:
    """Note the result that a page shows, which replaces the last of its kind. None removes that.

    A case is a tuple of reasons and changes.
    """
    if workspace.shown is not None:
        kept_results(workspace, workspace.shown)[kind] = result


def kept_results(workspace: Workspace, study: StudyData) -> dict[str, Any]:
    return workspace.memo("results for the report", study.key, dict)


def file_stem(study: StudyData, title: str, region: Region | None = None) -> str:
    """A region is named by the start of its text, and told from similar ones by a checksum."""
    words = f"{study.name[:40]} {title}"
    if region is not None and (text := region_text(region)):
        words += f" where {text[:30]} {zlib.crc32(text.encode()):08x}"
    return "-".join(re.findall(r"\w+", words.lower()))


def held(make: Callable[[], str | bytes], mime: str, name: str) -> bytes:
    """Make a file, and hold it on the server for long enough to be fetched.

    Streamlit drops a file made on demand after any two script runs of any visitor. While a progress
    bar is polling, that comes before the browser's request. A file that is also registered stays.
    """
    made = make()
    content = made.encode() if isinstance(made, str) else made
    hold = partial(
        runtime.get_instance().media_file_mgr.add,
        mimetype=mime,
        coordinates=f"bornagain-download-{next(_slots)}",
        is_for_static_download=True,
    )
    hold(content, file_name=name)
    release = threading.Timer(_HELD_SECONDS, hold, [b""])
    release.daemon = True
    release.start()
    return content
