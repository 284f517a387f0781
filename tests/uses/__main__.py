"""Try generated uses for a long time: `python -m tests.uses --minutes 60 --seed 1 --log FILE`.

A failure does not end the run. Each distinct one is simplified, and logged with the command that
replays it. The exit status is 1 if any use failed.
"""

import argparse
import faulthandler
import re
import shlex
import sys
import time
from collections import Counter
from concurrent.futures import BrokenExecutor
from dataclasses import fields, replace
from itertools import count

from hypothesis import HealthCheck, Phase, given, seed, settings
from joblib.externals.loky import get_reusable_executor

from tests.uses.checks import Failure, Outcome, try_use
from tests.uses.strategies import Column, Use, uses

_LONGEST_USE = 600  # seconds; the first may have to compile the kernels


def try_use_apart(use):
    """In a worker process, so that a crash or a hang is one failure and not the end of the run."""
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    try:
        return get_reusable_executor(1, env=threads).submit(try_use, use).result(_LONGEST_USE)
    except (BrokenExecutor, TimeoutError) as error:
        get_reusable_executor(1, env=threads).shutdown(kill_workers=True)
        return Outcome(failures=[Failure("any", type(error).__name__, "The use did not end.")])


def drawn(first_seed):
    """Uses without end. Hypothesis draws many at a time, as its first few are all alike."""
    for number in count():
        batch = []

        @seed(first_seed * 100_000 + number)
        @settings(
            max_examples=300,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(uses())
        def collect(use):
            batch.append(use)  # noqa: B023

        collect()
        yield from sorted(set(batch), key=lambda use: (use.seed, use.to_json()), reverse=True)


def symptom(failure):
    """What failures with one cause have in common."""
    text = failure.message.split("(ours")[0]
    return failure.kind, re.sub(
        r"\S*/\S*|model\.\w+: |'[^']*'|\"[^\"]*\"|\{.*\}|\[.*\]|[-\d.,]+", "", text
    )[:70]


def simplified(use, failure):
    """The use with each choice made plain that the failure does not need, and that failure."""

    def attempt(candidate):
        nonlocal use, failure
        for each in try_use_apart(candidate).failures if candidate != use else ():
            if symptom(each) == symptom(failure):
                use, failure = candidate, each
                return

    for place in reversed(range(len(use.columns))):
        if len(use.columns) > 1:
            attempt(replace(use, columns=use.columns[:place] + use.columns[place + 1 :]))
    for field in fields(Use):
        if field.name != "seed":
            attempt(replace(use, **{field.name: field.default}))
    for place in range(len(use.columns)):
        for field in fields(Column):
            columns = list(use.columns)
            columns[place] = replace(columns[place], **{field.name: field.default})
            attempt(replace(use, columns=tuple(columns)))
    return use, failure


def explore(options, log):
    deadline = time.monotonic() + 60 * options.minutes
    totals, steps, refusals, failures = Counter(), Counter(), Counter(), Counter()
    for use in drawn(options.seed):
        if time.monotonic() > deadline:
            break
        outcome = try_use_apart(use)
        if not outcome.fitted:
            totals["unfit"] += 1
            continue
        totals["failed" if outcome.failures else "refused" if outcome.refusals else "passed"] += 1
        steps.update(outcome.compared)
        refusals.update(set(outcome.refusals))
        for failure in outcome.failures[:1]:
            # Wrong answers look alike whatever their cause, so the model tells them apart.
            model = (use.library, use.encoder, use.wrapper) * (failure.kind == "wrong answer")
            failures[key := (*symptom(failure), *model)] += 1
            if failures[key] == 1:
                small, shown = simplified(use, failure) if options.simplify else (use, failure)
                print(f"{shown.step}: {shown.kind}: {shown.message}", file=log)
                replay = f"python -m tests.uses --replay {shlex.quote(small.to_json())}"
                print(f"    {replay}\n", file=log, flush=True)
    lines = [f"{n:6,} compared: {step}" for step, n in steps.items()]
    lines += [f"{n:6,} refused: {reason}" for reason, n in refusals.most_common()]
    lines += [f"{n:6,} failed: {', '.join(key)}" for key, n in failures.most_common()]
    unfit = totals.pop("unfit", 0)
    lines.append(
        f"{totals.total():,} uses tried: {totals['passed']:,} passed, {totals['refused']:,} "
        f"refused in some step for a listed reason, {totals['failed']:,} failed "
        f"({len(failures):,} distinct). The models' own libraries did not accept {unfit:,} more."
    )
    for stream in {log, sys.stdout}:
        print("\n".join(lines), file=stream)
    return int(bool(failures))


def replay(text):
    outcome = try_use(Use.from_json(text))
    print("Compared:", ", ".join(outcome.compared) or "nothing")
    for reason in dict.fromkeys(outcome.refusals):
        print("Refused:" if outcome.fitted else "The model's own library refuses:", reason)
    for failure in outcome.failures:
        print(f"\n{failure.step}: {failure.kind}\n{failure.trace}")
    return int(bool(outcome.failures))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.uses", description=__doc__)
    add = parser.add_argument
    add("--minutes", type=float, default=1, help="default: 1")
    add("--seed", type=int, default=0, help="default: 0")
    add("--log", metavar="FILE", help="for failures and totals (default: standard output)")
    add("--no-simplify", dest="simplify", action="store_false", help="log failures as drawn")
    add("--replay", metavar="USE", help="try one use, as a log gives it")
    options = parser.parse_args()
    faulthandler.enable()
    if options.replay:
        return replay(options.replay)
    if options.log is None:
        return explore(options, sys.stdout)
    with open(options.log, "w", encoding="utf-8") as log:  # noqa: PTH123
        return explore(options, log)


if __name__ == "__main__":
    sys.exit(main())
