"""Where the app's scripts and the sample data are, in a clone or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _PACKAGE / "_app"  # pyproject.toml copies them here

APP_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent
APP_SCRIPT = APP_FOLDER / "app.py"
SAMPLE_DATA = APP_FOLDER / "sample_data"
