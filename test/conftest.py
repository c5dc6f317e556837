import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """Other people's footage, tracks and lens files, which the project does not ship."""
    folder = Path(os.environ.get("COGBOT_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no recorded data; set COGBOT_TEST_DATA to a folder with footage/, tracks/ and cameras/")
    return folder
