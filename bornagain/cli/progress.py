"""A progress bar on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from bornagain.model.rules import Rules
from bornagain.questions.coverage import Coverage
from bornagain.runtime.budget import Progress
from bornagain.wording.rules import headline


@contextmanager
def progress_bar(time_limit: float | None, unit: str) -> Iterator[Callable[[Progress], None]]:
    """The bar fills as the time limit is used. `unit` names what the bounds are on."""
    layout = "{desc} |{bar}| {n:.0f} of at most {total:g} s" if time_limit else "{desc}, {n:.0f} s"
    with tqdm(
        desc="starting",
        total=time_limit,
        bar_format=layout,
        file=sys.stderr,
        disable=not sys.stderr.isatty(),
        leave=False,
        dynamic_ncols=True,
    ) as bar:

        def update(progress: Progress) -> None:
            bar.n = min(progress.elapsed, time_limit or progress.elapsed)
            bar.set_description_str(_describe(progress, unit))

        yield update


def _describe(progress: Progress, unit: str) -> str:
    if isinstance(rules := progress.interim, Rules):
        return headline(rules, Coverage.recorded(rules)).rstrip(".")
    if progress.lower_bound is None or progress.upper_bound is None:
        return progress.phase
    return f"{progress.phase}, {unit} {progress.lower_bound:,} to {progress.upper_bound:,}"
