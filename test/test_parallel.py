import math
import os
import signal
import subprocess
import sys

import pytest

from cogbot.parallel import on_all_cores


@pytest.fixture(params=[1, 2])
def cores(request, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(request.param))
    return request.param


def test_results_come_in_the_order_of_their_cases(cores):
    assert list(on_all_cores(pow, [(base, 2) for base in range(6)], "squares")) == [0, 1, 4, 9, 16, 25]


def test_a_trial_that_fails_raises_its_own_error(cores):
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        list(on_all_cores(math.sqrt, [(4,), (-1,), (9,)], "roots"))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_command(ending):
    program = """
import os, time
from cogbot.parallel import on_all_cores
os.sched_getaffinity = lambda _: range(2)
for _ in on_all_cores(time.sleep, [(0,), (600,), (600,)], "naps"):
    print(flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as command:
        command.stdout.readline()
        command.send_signal(ending)

        assert command.communicate(timeout=60)[0] == b""  # the pipe ends once every worker has let go of it
