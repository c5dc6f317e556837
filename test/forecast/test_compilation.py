import os
import subprocess
import sys
from pathlib import Path

SCRIPT = """
import math
from numba import njit
from cogbot.forecast import Forecaster

njit(fastmath=True)(lambda x: x**2 + x**4 + x**x + min(x, 1.0) + max(x, 1.0) + abs(x))(1.0)
forecaster = Forecaster()
for frame in range(200):
    forecaster.observe(frame / 30, (math.sin(frame / 5), 0.0))
print(forecaster.predict(0.5).position[0] - math.sin(214 / 5))
"""


def test_forecasts_are_right_even_if_a_fastmath_kernel_was_compiled_first(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}

    miss = subprocess.check_output(
        [sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[2], env=environment
    )

    assert abs(float(miss)) < 1e-3
