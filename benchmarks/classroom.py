"""A class on one server: thirty at once, two large forests, uploads, and an hour of visitors.

python -m benchmarks.classroom [--only together ...] [--minutes 60]

The server has the settings that docs/hosting.md suggests. `two_forests` needs REAL_TABLES.
"""

import argparse
import asyncio
import random
import statistics
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil

from benchmarks.real import read_table
from benchmarks.visitor import Visitor, visit
from bornagain.training.samples import SAMPLES
from tests.browser.server import serve

CLASS = 30
SETTINGS = {
    "BORNAGAIN_WORKERS": "4",
    "BORNAGAIN_TIME_LIMIT": "20",
    "BORNAGAIN_MEMORY_MB": "1000",
    "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false",  # these visitors keep no cookies
    "STREAMLIT_LOGGER_LEVEL": "error",
}
FAILURE = r"\*\*(Failed|Too large)\.\*\*.*|Something went.*"
# The Forest page shows a sentence for any tree, and this heading once its searches have ended.
ANY_TREE = rf"A first tree, while the search goes on|.*became one.*|This tree.*|{FAILURE}"
FINISHED = rf"What drives the model|{FAILURE}"
COMPARED = r"\*\*(Exact|Identical|Small) tree\.\*\*"


@contextmanager
def classroom(**settings: str) -> Iterator[str]:
    """A server on which the teacher has opened Compare once."""
    with serve(**SETTINGS | settings) as server:
        asyncio.run(_compare(server))
        yield server


def megabytes() -> tuple[float, float]:
    """The server's memory and its workers', with each shared page counted once."""
    server = next(each for each in psutil.Process().children() if "run" in each.cmdline())
    sizes = []
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_full_info().pss / 1e6)
    return round(sizes[0]), round(sum(sizes[1:]))


async def _compare(server: str) -> tuple[float, float]:
    """Seconds until the page shows the exact tree, and until it shows all three."""
    opened = time.monotonic()
    async with visit(server, "compare") as visitor:
        await visitor.sees("Exact tree")
        first = time.monotonic() - opened
        await visitor.sees(r"(?s)Exact tree\.\*\*.*Pruned tree\.\*\*.*Heuristic tree\.\*\*")
        return first, time.monotonic() - opened


async def _upload(visitor: Visitor, content: bytes) -> None:
    await visitor.set("Start from", string_array_value={"data": ["Your table"]})
    await visitor.upload("A table to train a forest on", "table.csv", content)
    await visitor.sees("This is a guess")


def together(_options: argparse.Namespace) -> None:
    async def everyone(server: str) -> list[tuple[float, float]]:
        return await asyncio.gather(*(_compare(server) for _ in range(CLASS)))

    for _ in range(3):
        with classroom() as server:
            first, whole = zip(*asyncio.run(everyone(server)), strict=True)
        print(
            f"{CLASS} visitors on Compare. First result: median {statistics.median(first):.1f} s "
            f"(target 4), worst {max(first):.1f} s (target 10). All trees: {max(whole):.1f} s"
        )


def two_forests(_options: argparse.Namespace) -> None:
    features, target = read_table("adult")
    content = features.assign(income=target).to_csv(index=False).encode()

    async def train(server: str) -> None:
        async with visit(server, "forest") as visitor:
            await _upload(visitor, content)
            await visitor.sees(FINISHED)
            clicked = time.monotonic()
            await visitor.set("scikit-learn's defaults", trigger_value=True)
            await visitor.sees(ANY_TREE)
            first = time.monotonic() - clicked
            await visitor.sees(FINISHED)
            outcome = await visitor.sees(ANY_TREE)
            print(
                f"A default forest on Adult, beside another: a first tree after {first:.0f} s, "
                f"and after {time.monotonic() - clicked:.0f} s: {outcome}"
            )

    async def both(server: str) -> None:
        await asyncio.gather(train(server), train(server))

    with classroom() as server:
        asyncio.run(both(server))


def _table(n_rows: int) -> bytes:
    numbers = np.random.default_rng(0).normal(size=(n_rows, 4))
    frame = pd.DataFrame(numbers, columns=list("abcd")).assign(label=numbers[:, :2].sum(1) > 0)
    return frame.to_csv(index=False).encode()


def uploads(_options: argparse.Namespace) -> None:
    """The first round also loads the code that reads a table, so the second is the one to judge."""
    content = _table(250_000)

    async def upload_and_leave(server: str) -> None:
        for _ in range(6):
            async with visit(server, "forest") as visitor:
                await _upload(visitor, content)
                await visitor.sees(FINISHED)
                await visitor.go("compare")
                await visitor.sees(COMPARED)

    with classroom(BORNAGAIN_KEEP_FOR="120") as server:
        for _ in range(2):
            before = megabytes()
            asyncio.run(upload_and_leave(server))
            kept = megabytes()
            time.sleep(150)  # Streamlit holds a closed tab's session for two minutes
            print(
                f"Six uploads of {len(content) / 1e6:.0f} MB. MB of the server and the workers: "
                f"{before} before, {kept} while kept, {megabytes()} after"
            )


def hour(options: argparse.Namespace) -> None:
    """A visitor comes every 10 s, picks a sample or uploads a table, and looks at some pages."""
    content, chance = _table(20_000), random.Random(0)
    pages = {"compare": COMPARED, "slices": "This cell", "explain": "because"}

    async def look_around(server: str) -> None:
        async with visit(server, "forest") as visitor:
            await visitor.sees(FINISHED)
            if chance.random() < 0.5:
                await _upload(visitor, content)
            else:
                await visitor.set("Sample", string_value=chance.choice(SAMPLES[:3]).name)
            await visitor.sees(FINISHED)
            for page in chance.sample(list(pages), 2):
                await visitor.go(page)
                await visitor.sees(pages[page])
                await asyncio.sleep(chance.uniform(0, 10))

    async def served(server: str) -> bool:
        try:
            await look_around(server)
        except ExceptionGroup as error:
            traceback.print_exception(error)
            return False
        return True

    async def come_and_go(server: str) -> None:
        visits = []
        async with asyncio.TaskGroup() as visitors:
            for count in range(6 * options.minutes + 1):
                if count % 30 == 0:
                    print(f"Minute {count // 6}: MB of the server and the workers {megabytes()}")
                visits.append(visitors.create_task(served(server)))
                await asyncio.sleep(10)
        print(f"{sum(each.result() for each in visits)} of {len(visits)} visitors saw every page")

    with classroom() as server:
        asyncio.run(come_and_go(server))


def main() -> None:
    parts = {part.__name__: part for part in (together, uploads, two_forests, hour)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--minutes", type=int, default=60)
    options = parser.parse_args()
    for name in options.only:
        parts[name](options)


if __name__ == "__main__":
    main()
