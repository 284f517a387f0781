"""The controls that choose a slice's features, and what is drawn on it."""

from functools import partial

from bornagain.ui.controls import bound_select, bound_toggle
from bornagain.ui.slices.view import View
from bornagain.ui.text import option_texts

_STRIP = -1  # among the features of the vertical axis


def axis_pickers(view: View) -> None:
    names, key = dict(enumerate(option_texts(view.case.forest.feature_names))), view.case.study.key
    bound_select(f"across-{key}", "Across", names, view.x, view.set_x)
    if len(names) > 1:
        bound_select(
            f"up-{key}",
            "Up",
            names | {_STRIP: "(nothing: a strip)"},
            _STRIP if view.y is None else view.y,
            lambda index: view.set_y(None if index == _STRIP else index),
        )


def drawing_options(view: View, titles: dict[str, str]) -> None:
    """`titles` names the trees that can have a panel."""
    forest = view.case.forest
    lead = "distance from a cut" if forest.cutoff else "the winner's lead"
    shading = "vote share" if forest.shares_votes else lead
    bound_toggle("shaded", f"Shade by {shading}", view.shaded, partial(setattr, view, "shaded"))
    if view.case.data is not None:
        bound_toggle("points", "Data rows", view.points, partial(setattr, view, "points"))
    if view.with_outliers:
        bound_toggle("outliers", "Outliers", view.outliers, view.show_outliers)
    for name, title in titles.items():
        bound_toggle(f"shows-{name}", title, name not in view.hidden, partial(view.show, name))
