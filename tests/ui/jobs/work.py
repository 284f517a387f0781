"""Functions for workers to run. They are in a module of their own so that it imports quickly."""

import os
import time

from bornagain.questions.conversion.attempts import Attempt, Obstacle, Stage
from bornagain.questions.conversion.result import NoTreeError
from bornagain.runtime.budget import Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.threads import thread_count


def pid():
    return os.getpid()


def crash():
    os._exit(9)


def refuse():
    raise BornAgainError("Mend this.")


def break_down():
    raise KeyError("a secret")


def until_cancelled(progress, cancel):
    progress(Progress("searching", 1.0, 4.0, 3, 7))
    while not cancel():
        time.sleep(0.01)
    return "best so far"


def hands_out(interim, progress):
    progress(Progress("searching", interim="an earlier one"))
    time.sleep(0.2)
    progress(Progress("searching", interim=interim))
    time.sleep(600)


def finds_no_tree():
    raise NoTreeError(Attempt(Stage.DIAGRAM, Obstacle.TIME))


def deaf(progress):
    progress(Progress("searching"))
    time.sleep(600)


def compile_until(path, progress):
    progress(Progress("preparing the engine"))
    while not path.exists():
        time.sleep(0.01)


def nap():
    time.sleep(0.5)


def spin():
    while True:
        pass


def echo(value):
    return value


class Traced:
    def __init__(self, folder):
        self.folder, self.server = folder, os.getpid()

    def __del__(self):
        if os.getpid() != self.server:
            (self.folder / "freed in a worker").touch()


def hoard(n_bytes):
    held = b"x" * n_bytes
    time.sleep(600)
    return len(held)


def allowance(memory_limit):
    return memory_limit


def table(n_bytes):
    import numpy as np
    import pandas as pd

    return pd.DataFrame({"x": np.zeros(n_bytes // 8)})


def threads():
    return thread_count()
