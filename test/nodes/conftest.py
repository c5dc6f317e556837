import os

import pytest

from cogbot.bench.live.processes import private_domain


@pytest.fixture(autouse=True)
def state_home():
    """Every test here has a ROS domain to itself, on loopback."""
    with private_domain() as folder:
        os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # or an int in a float field is sent as garbage
        yield folder
