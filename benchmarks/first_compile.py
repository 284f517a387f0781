"""The one-off time to compile the kernels that the opening sample needs, and to load them after.

python -m benchmarks.first_compile
"""

import os
import subprocess
import sys
import tempfile

PROGRAM = """
import time
from bornagain import convert
from bornagain.training.samples import SAMPLES
from bornagain.training.forests import train

trained = train(SAMPLES[0].load(), SAMPLES[0].preset)
started = time.perf_counter()
trained.forest.predict(trained.X_test)
for method in ("exact", "sampling"):
    convert(trained.forest, method, data=trained.X_train)
print(f"{time.perf_counter() - started:.1f} s")
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        for title in ("With an empty cache", "With the cache filled"):
            print(f"{title}: ", end="", flush=True)
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", PROGRAM], env=environment, check=True)
