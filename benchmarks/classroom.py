"""A class on one server: thirty at once, too large a table, many uploads, and an hour of visitors.

python -m benchmarks.classroom [--only uploads two_forests hour] [--minutes 60]

The parts named there take from two minutes to an hour, and are not in the default run.
The server has the settings that docs/hosting.md suggests. `two_forests` needs REAL_TABLES.
"""

import argparse
import asyncio
import gzip
import random
import statistics
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import psutil

from benchmarks.first_compile import fill_cache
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
RESULTS = {  # the first and the last of each page
    "compare": ("Exact tree", r"(?s)Exact tree\.\*\*.*Pruned tree\.\*\*.*Heuristic tree\.\*\*"),
    "forest": ("became one", "features? that moves?"),
}


@contextmanager
def classroom(**settings: str) -> Iterator[str]:
    """A server on which the teacher has opened Compare once."""
    with serve(**SETTINGS | settings) as server:
        asyncio.run(_open(server, "compare"))
        yield server


def megabytes() -> tuple[float, float]:
    """The server's memory and its workers', with each shared page counted once."""
    server = next(each for each in psutil.Process().children() if "run" in each.cmdline())
    sizes = []
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            sizes.append(process.memory_full_info().pss / 1e6)
    return round(sizes[0]), round(sum(sizes[1:]))


async def _open(server: str, page: str) -> tuple[float, float]:
    opened = time.monotonic()
    async with visit(server, page) as visitor:
        return await _results(visitor, page, opened)


async def _results(visitor: Visitor, page: str, since: float) -> tuple[float, float]:
    """Seconds until the page shows the exact tree, and until it shows its last result."""
    await visitor.sees(RESULTS[page][0])
    first = time.monotonic() - since
    await visitor.sees(RESULTS[page][1])
    return first, time.monotonic() - since


async def _upload(visitor: Visitor, content: bytes) -> None:
    await visitor.set("Start from", string_array_value={"data": ["Your table"]})
    await visitor.upload("A table to train a forest on", "table.csv", content)
    await visitor.sees("This is a guess")


def time_class(page: str) -> None:
    """Thirty visitors open a page at the same moment."""

    async def everyone(server: str) -> list[tuple[float, float]]:
        return await asyncio.gather(*(_open(server, page) for _ in range(CLASS)))

    with classroom() as server:
        _print_waits(f"open {page.capitalize()}", asyncio.run(everyone(server)), " (target 4)")


def _print_waits(action: str, waits: list[tuple[float, float]], target: str = "") -> None:
    first, whole = zip(*waits, strict=True)
    print(
        f"{CLASS} visitors {action}. First result: median {statistics.median(first):.1f} s"
        f"{target}, worst {max(first):.1f} s. The whole page: worst {max(whole):.1f} s",
        flush=True,
    )


def together(_options: argparse.Namespace) -> None:
    for page in ("compare", "forest"):
        time_class(page)


def own_forests(_options: argparse.Namespace) -> None:
    """Each visitor trains a forest with another seed, so that the server can share nothing."""

    async def train(server: str, seed: int, ready: asyncio.Barrier) -> tuple[float, float]:
        async with visit(server, "forest") as visitor:
            await visitor.sees(RESULTS["forest"][1])
            await ready.wait()
            clicked = time.monotonic()
            await visitor.set("Seed", double_value=seed)
            return await _results(visitor, "forest", clicked)

    async def everyone(server: str) -> list[tuple[float, float]]:
        ready = asyncio.Barrier(CLASS)
        return await asyncio.gather(*(train(server, 100 + at, ready) for at in range(CLASS)))

    with classroom() as server:
        _print_waits("each train a forest of their own", asyncio.run(everyone(server)))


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


def too_much(_options: argparse.Namespace) -> None:
    """A visitor with 50 MB of room uploads a table that fits, and one that unpacks to far more."""
    fitting, packed = _table(200_000), gzip.compress(b"a,b,c,d\n" + b"1,2,3,4\n5,6,7,8\n" * 10**6)

    async def upload(server: str) -> None:
        async with visit(server, "forest") as visitor:
            await visitor.sees(FINISHED)
            before = megabytes()[0]
            await visitor.set("Start from", string_array_value={"data": ["Your table"]})
            await visitor.upload("A table to train a forest on", "table.csv.gz", packed)
            await visitor.sees("allows for one visitor")
            print(f"A table of 64 MB was refused. The server grew by {megabytes()[0] - before} MB")
        async with visit(server, "forest") as visitor:
            await _upload(visitor, fitting)
            await visitor.sees(ANY_TREE)
            print(f"With one that fits, it has grown by {megabytes()[0] - before} MB")

    with classroom(BORNAGAIN_VISITOR_MB="50") as server:
        asyncio.run(upload(server))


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
    parts = {
        part.__name__: part
        for part in (together, own_forests, too_much, uploads, two_forests, hour)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=parts, default=["together", "own_forests", "too_much"]
    )
    parser.add_argument("--minutes", type=int, default=60)
    options = parser.parse_args()
    fill_cache()
    for name in options.only:
        parts[name](options)


if __name__ == "__main__":
    main()
