"""What cogbot imports, and how to get it. colcon installs none of it, and checks none."""

import sys

# Each module, with its name on PyPI.
NEEDED = {
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "cv2": "opencv-contrib-python-headless",
    "av": "av",
    "matplotlib": "matplotlib",
    "PIL": "pillow",
    "yaml": "pyyaml",
    "tqdm": "tqdm",
}
# The same, with the one feature that waits for it. The servo drivers name their own.
FOR_ONE_FEATURE = {"aiohttp": ("aiohttp", "view:=true"), "rosbags": ("rosbags", "bags")}
_MESSAGES = ("diagnostic", "geometry", "nav", "rosgraph", "sensor", "std", "trajectory", "visualization")
ROS_MODULES = ("rclpy", "std_srvs.srv", *(f"{name}_msgs.msg" for name in _MESSAGES))


def cure(module: str) -> str | None:
    """What to do when `module` does not load, if it is one that cogbot depends on."""
    top = module.partition(".")[0]
    packages = NEEDED | {name: package for name, (package, _) in FOR_ONE_FEATURE.items()}
    if top in packages:
        return f"`{sys.executable} -m pip install {packages[top]}`, or run colcon from a venv that has it"
    if module == "rclpy._rclpy_pybind11":
        return "the sourced ROS 2 was built for another Python, so install cogbot under /usr/bin/python3"
    if top == "rclpy":
        return "source ROS 2, or install cogbot's `ros` extra"
    if any(name.partition(".")[0] == top for name in ROS_MODULES):
        return "run `rosdep install` in the workspace, or install cogbot's `ros` extra"
    return None
