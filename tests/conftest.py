import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real market files, which may not be redistributed."""
    folder = os.environ.get("SIFTCAST_TEST_DATA")
    if not folder:
        pytest.skip("SIFTCAST_TEST_DATA does not name the folder of real market files")
    return Path(folder)
