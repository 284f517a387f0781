"""A model that was saved together with other things: in a dict, or in an MLflow folder."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from bornagain.model.features import list_some
from bornagain.readers.limits import untrusted
from bornagain.readers.stored.records import Record, plain
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes

MLMODEL = "MLmodel"
_LARGEST_MLMODEL = 2_000_000  # bytes
_FILE_KEYS = {  # for each of MLflow's flavors, the keys that may name the model's file
    "sklearn": ("pickled_model",),
    "xgboost": ("data",),
    "lightgbm": ("data",),
    "catboost": ("data", "binary"),
}

_MODEL_NAME = re.compile(r"Classifier|Regress|SearchCV$|Booster$|^FrozenEstimator$|SV[CR]$|NB$")
_PREPROCESSING = re.compile(
    r"sklearn\.(preprocessing|impute|compose|decomposition|feature_|pipeline)|category_encoders"
)
_CUTOFF_KEY = re.compile(r"thresh|cut.?off", re.IGNORECASE)


def only_model(value: Any) -> Any:
    """The one model in a dict, which may be nested. Any other value is returned as it is."""
    if not isinstance(value, Mapping):
        return value
    entries = _entries(value)
    models = {place: each for place, each in entries.items() if _is_model(each)}
    if not models:
        keys = f" Its keys are {list_some(value)}." if value else ""
        raise BornAgainError(f"This is a dict, not a model, and it holds none.{keys}")
    if len(models) > 1:
        raise BornAgainError(
            f"This is a dict that holds {len(models)} models: {list_some(models)}. "
            "Give or save the one that you mean."
        )
    ((place, model),) = models.items()
    steps = [key for key, each in entries.items() if each is not model and _is_step(each)]
    if steps := [key for key in steps if not _is_part(entries[key], model)]:
        raise BornAgainError(
            f"This dict holds the model {place!r} and also the preprocessing {list_some(steps)}, "
            "but does not say how they are applied. Put them in one Pipeline, or give the model "
            "alone, with rows that are already transformed."
        )
    for key, each in entries.items():
        if _CUTOFF_KEY.search(key) and isinstance(number := plain(each), float) and number != 0.5:
            warnings.warn(
                f"The dict also holds {key!r} = {number}, which is not read. A cut-off counts only "
                "if it is given as the threshold.",
                stacklevel=2,
            )
    return model


def _entries(bundle: Mapping[Any, Any]) -> dict[str, Any]:
    """The objects and floats in a dict and in its dicts and lists, each once, by their places."""
    entries: dict[str, Any] = {}
    seen, pending = set(), [("", bundle)]
    for place, value in pending:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if not isinstance(value, Mapping | list | tuple):
            entries[place if place not in entries else f"{place} ({len(entries)})"] = value
            continue
        items = value.items() if isinstance(value, Mapping) else enumerate(value)
        pending += [
            (f"{place}/{str(key)[:80]}".removeprefix("/")[-200:], each)
            for key, each in items
            if not isinstance(each, str | int | None)
        ]
    return entries


def _described(value: Any) -> tuple[str, str, Mapping[str, Any]]:
    """An object's module, class name and attributes, whether it is in memory or from a file."""
    if isinstance(value, Record):
        return value.module, value.name, value.state if isinstance(value.state, dict) else {}
    return type(value).__module__, type(value).__name__, getattr(value, "__dict__", {})


def _is_model(value: Any) -> bool:
    _, name, state = _described(value)
    for _ in range(100):
        if name != "Pipeline" or not state.get("steps"):
            break
        _, name, state = _described(state["steps"][-1][-1])
    is_fitted_classifier = "classes_" in state and "n_features_in_" in state
    return bool(state) and (
        bool(_MODEL_NAME.search(name)) or (is_fitted_classifier and not _is_step(value))
    )


def _is_step(value: Any) -> bool:
    """Whether this is preprocessing. A LabelEncoder does not count, as it only gives codes."""
    module, name, state = _described(value)
    return bool(state and _PREPROCESSING.match(module)) and not name.startswith("Label")


def _is_part(step: Any, model: Any) -> bool:
    return any(pair[-1] is step for pair in _described(model)[2].get("steps") or ())


class LoggedModel(NamedTuple):
    """The file of an MLflow model. `as_booster` says that MLflow loads it as XGBoost's Booster."""

    path: Path
    as_booster: bool


def logged_model(path: Path) -> LoggedModel | None:
    """The model of an MLflow folder, or None for a file. Nothing outside the folder is read."""
    folder = path.parent if path.name == MLMODEL else path
    try:
        if not folder.is_dir():
            return None
        is_logged = (folder / MLMODEL).exists()
    except OSError:
        return None  # reading it will say why
    if not is_logged:
        raise BornAgainError(
            f"{folder} is a folder without an {MLMODEL} file, so it is no MLflow model. "
            "Give the model's file."
        )
    content = read_bytes(_file_inside(folder, MLMODEL))
    if len(content) > _LARGEST_MLMODEL:
        raise BornAgainError(f"{MLMODEL} holds over {_LARGEST_MLMODEL:,} bytes, the limit.")
    with untrusted(MLMODEL):
        flavors = yaml.load(content, yaml.BaseLoader)["flavors"]  # only text, lists and dicts
        known = [name for name in _FILE_KEYS if name in flavors]
        if not known:
            raise BornAgainError(
                f"This MLflow model has the flavors {list_some(flavors)}. Only "
                f"{list_some(_FILE_KEYS)} can be read, so log the model itself with one of those."
            )
        files = {flavors[name].get(key) for name in known for key in _FILE_KEYS[name]} - {None}
        if len(files) != 1:
            raise BornAgainError(f"{MLMODEL} does not name one model file. Give that file itself.")
        as_booster = flavors[known[0]].get("model_class", "Booster").endswith("Booster")
        return LoggedModel(_file_inside(folder, files.pop()), as_booster)


def _file_inside(folder: Path, name: str) -> Path:
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise BornAgainError(
            f"{name[:200]!r} leads out of the MLflow folder {folder}, so it is not read. "
            "Give the model's file itself."
        )
    if not path.is_file():
        raise BornAgainError(f"The MLflow folder {folder} lacks the file {name[:200]!r}.")
    return path
