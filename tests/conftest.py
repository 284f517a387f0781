import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, and the libraries' own threads would only wait for each other.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def paper_data():
    """The folder with the paper's forests and data."""
    folder = os.environ.get("BA_TREES_DATA")
    if not folder or not Path(folder, "forests").is_dir():
        pytest.skip("BA_TREES_DATA does not name the folder with the paper's forests")
    return Path(folder).resolve()
