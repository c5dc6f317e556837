import subprocess
import sys
from pathlib import Path

SCRIPT = """
import sys
from gaze_rig import Rig
from cogbot import Gaze, gaze

def loaded():
    homes = [module for name, module in sys.modules.items() if name.startswith("cogbot.")]
    kernels = [one for module in homes for one in vars(module).values() if hasattr(one, "py_func")]
    own = [one for one in kernels if ".sim." not in one.__module__]
    return {(one.__name__, kind) for one in own for kind in one.signatures}

gaze.warm_up()
before = loaded()
rig = Rig("occluder", Gaze(auto_target=True), covered=(5.0, 6.5))
rig.calibrate()
rig.robot.start()
modes = rig.wait(9)
print(len(before), "searching" in modes and modes[-1], loaded() - before)
"""


def test_no_kernel_is_left_to_compile_while_the_head_moves():
    tests = Path(__file__).parents[1]
    script = f"import sys; sys.path += {[str(tests), str(tests.parent)]}{SCRIPT}"

    count, mode, late = subprocess.check_output([sys.executable, "-c", script], text=True).split(maxsplit=2)

    assert (int(count) > 10, mode, late.strip()) == (True, "tracking", "set()")
