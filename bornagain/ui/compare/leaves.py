"""What is proven about each leaf of an approximate tree."""

from collections import Counter

import pandas as pd
import streamlit as st

from bornagain.model.tree import Tree
from bornagain.study.study import Study
from bornagain.ui.text import escape
from bornagain.ui.trees import counterexample_text
from bornagain.ui.workspace import Workspace
from bornagain.wording.conditions import class_word, label_text
from bornagain.wording.direction import in_reading_order
from bornagain.wording.guarantee import meaning
from bornagain.wording.leaves import VERDICTS


def show_leaf_proofs(workspace: Workspace, study: Study, tree: Tree) -> None:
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


def _table(study: Study, tree: Tree) -> pd.DataFrame:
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
