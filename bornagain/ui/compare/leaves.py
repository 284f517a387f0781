"""What is proven about each leaf of an approximate tree."""

from collections import Counter

import pandas as pd
import streamlit as st

from bornagain.model.tree import Tree
from bornagain.study.data import StudyData
from bornagain.text.conditions import class_word, label_text
from bornagain.text.direction import in_reading_order
from bornagain.text.guarantee import VERDICTS, meaning
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape
from bornagain.ui.viewer import counterexample_text


def show_leaf_proofs(workspace: Workspace, study: StudyData, tree: Tree) -> None:
    verdicts = Counter(proof.verdict for proof in (tree.leaf_proofs or {}).values())
    st.markdown(
        f"{escape(meaning(tree))} Of its leaves, **{verdicts['proven']} are "
        f"proven** to match the forest on all of the leaf, **{verdicts['disproven']} are "
        f"disproven** by a counterexample, and **{verdicts['undecided']} are undecided**."
    )
    table = workspace.memo("leaf proofs", tree, lambda: _table(study, tree))
    picked = st.dataframe(
        table, hide_index=True, on_select="rerun", selection_mode="single-row", key="leaf-proofs"
    )
    chosen = [row for row in picked.selection.rows if row < len(table)]
    if not chosen:
        st.caption("Tick a row to read its conditions and its counterexample in full.")
    for row in chosen:
        st.markdown(f"**Conditions:** {escape(table['Conditions'].iloc[row])}")
        st.markdown(escape(table["Counterexample"].iloc[row]))


def _table(study: StudyData, tree: Tree) -> pd.DataFrame:
    proofs, wording = tree.leaf_proofs or {}, study.wording.for_nodes(tree.nodes)
    records = [
        {
            "Verdict": f"{VERDICTS[proofs[leaf].verdict][0]} {proofs[leaf].verdict}",
            class_word(tree.claim.cutoff).capitalize(): label_text(tree.classes[tree.labels[leaf]]),
            "Training rows": 0 if tree.counts is None else int(tree.counts[leaf].sum()),
            "Conditions": in_reading_order(
                " and ".join(wording.conditions(region, tree.region)) or "always"
            ),
            "Counterexample": in_reading_order(counterexample_text(study, tree, leaf)),
        }
        for leaf, region in tree.nodes.walk(tree.region)
        if leaf in proofs
    ]
    return pd.DataFrame(records).sort_values("Training rows", ascending=False, kind="stable")
