"""The question of which column a forest is to predict."""

import pandas as pd
import streamlit as st

from bornagain.model.features import list_some
from bornagain.runtime.phrases import counted
from bornagain.ui.text import escape


def ask_for_target(scope: str, frame: pd.DataFrame, guess: str | None) -> str | None:
    """On the page itself, since everything below it depends on the answer."""
    key = f"{scope}:target"
    st.session_state.setdefault(key, guess)
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    target: str | None = left.selectbox(
        "Target: the column to predict",
        list(frame.columns),
        index=None,
        placeholder="Choose a column",
        key=key,
        persist_state="session",
    )
    if target is None:
        right.info("Choose the target" + ("." if guess else ": no column looks like classes."))
        return None
    values = frame[target].dropna().unique()
    held = f"It holds {counted(len(values), 'value')}: {list_some(values.tolist())}."
    guessed = "**This is a guess: check it.** " if target == guess else ""
    right.markdown(guessed + (escape(held) if len(values) else "It is empty."))
    return target
