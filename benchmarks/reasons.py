"""Proven reasons for many Adult rows, each tried on rows that the model itself decides.

python -m benchmarks.reasons [--model tuned] [--rows 1000] [--jobs 2]
"""

import argparse
import time

import numpy as np
import pandas as pd

import bornagain
from benchmarks.real import MODELS, fit

TRIALS = 20  # for each reason: test rows, moved into its ranges


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=MODELS, default="tuned")
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    model, train, test, _ = fit("adult", options.model)
    bornagain.explain(model, test[:1])
    began = time.perf_counter()
    reasons = bornagain.find_reasons(model, test[: options.rows], train, options.jobs)
    seconds = time.perf_counter() - began

    rows, random, trials = test.to_numpy(float), np.random.default_rng(0), []
    for reason in reasons:
        lows, highs = np.array([(span.low, span.high) for span in reason.region.spans]).T
        trials.append(np.clip(random.choice(rows, TRIALS), lows, highs))
    answers = model.predict(pd.DataFrame(np.vstack(trials), columns=test.columns))
    assert (answers == np.repeat([reason.prediction for reason in reasons], TRIALS)).all()
    lengths = [len(reason.ranges) for reason in reasons]
    print(
        f"{len(reasons):,} reasons under the {options.model} model with n_jobs={options.jobs}: "
        f"{seconds:.1f} s, with a median of {np.median(lengths):g} conditions and at most "
        f"{max(lengths)}. The model agrees on all {len(answers):,} rows tried inside them."
    )


if __name__ == "__main__":
    main()
