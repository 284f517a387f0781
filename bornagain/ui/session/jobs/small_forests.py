"""Answer quick questions about a small forest in plain Python, if their kernels are not compiled.

On a fresh install that takes about a second, where compiling would take up to ten. Rules, SHAP
values and the sampling heuristic loop over too many rows for this.
"""

from collections.abc import Callable
from functools import partial

from bornagain.model.forest import Forest
from bornagain.runtime.stand_in import without_compiling
from bornagain.study.calls import audit_study, changes_of_case, reason_of_case, survey_study
from bornagain.ui.session.jobs.job import Value

MOST_NODES = 400
MOST_SECONDS = 4  # of CPU, after which the call starts again and compiles

# The first argument of each is the study.
_QUICK = (reason_of_case, changes_of_case, survey_study, audit_study)


def run_call(call: "partial[Value]") -> Value:
    return uncompiled_if_small(call.args[0].forest, call) if call.func in _QUICK else call()


def uncompiled_if_small(forest: Forest, call: Callable[[], Value]) -> Value:
    # Boosted scores pass through an exponential, whose last bit can differ in plain Python.
    if forest.vote == "boosted" or len(forest.flat.feature) > MOST_NODES:
        return call()
    return without_compiling(call, MOST_SECONDS)
