"""Check the install, and a robot's topics, stamps and joints; say how to fix what is wrong."""

import argparse
import importlib.util
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from cogbot.cli.libraries import FOR_ONE_FEATURE, NEEDED, ROS_MODULES, cure


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="name:=value", help="as for `cogbot run`")


def run(arguments: argparse.Namespace) -> int:
    failed = False
    for verdict, text in _findings(arguments.words):
        print(f"{verdict:<5} {text}", flush=True)
        failed |= verdict == "FAIL"
    return int(failed)


def _findings(words: list[str]) -> Iterator[tuple[str, str]]:
    install = list(_install())
    if any(verdict == "FAIL" for verdict, _ in install):
        yield from install
        return

    import rclpy

    from cogbot.nodes.doctor import DoctorNode
    from cogbot.nodes.middleware import start_ros
    from cogbot.nodes.plan import parse_assignments, plan
    from cogbot.nodes.runner import start_node
    from cogbot.settings import topics
    from cogbot.settings.hardware import ServoSettings

    processes = {one.node: one for one in plan("pursuit", {"robot": "external"} | parse_assignments(words))}
    yield from install
    if "servos" in processes:
        from cogbot.hardware.servos.checks import examine

        yield from examine(ServoSettings.parse(processes["servos"].parameters))
    start_ros(["--ros-args", *processes["pursuit"].ros_arguments])
    camera = start_node(processes["camera"]) if "camera" in processes else None
    try:
        node = DoctorNode()
        yield _state(node.state_folder(node.settings.state_dir, node.settings.robot))
        while camera and camera.poll() is None and not node.get_publishers_info_by_topic(topics.IMAGE):
            time.sleep(0.1)
        yield from node.examine()
    finally:
        if camera is not None:
            camera.terminate()
            camera.wait()
        rclpy.try_shutdown()


def _install() -> Iterator[tuple[str, str]]:
    yield "ok", f"Python {sys.version.split()[0]} at {sys.executable}"
    versions = {}
    for module in NEEDED:
        try:
            versions[module] = importlib.import_module(module).__version__
        except ImportError as error:
            yield "FAIL", f"{module} does not load ({error}); {cure(module)}"
    yield "ok", ", ".join(f"{module} {version}" for module, version in versions.items())
    for module, (_, feature) in FOR_ONE_FEATURE.items():
        if importlib.util.find_spec(module) is None:
            yield "warn", f"{module} is missing, so {feature} will not work; {cure(module)}"
    try:
        for module in ROS_MODULES:
            importlib.import_module(module)
    except ImportError as error:
        cause = str(error).partition("\n")[0]
        yield "FAIL", f"ROS 2 does not load ({cause}); {cure(error.name or module) or cure(module)}"
    else:
        domain = os.environ.get("ROS_DOMAIN_ID", "0")
        yield "ok", f"ROS 2 {os.environ.get('ROS_DISTRO', 'from wheels')}, domain {domain}"


def _state(folder: Path) -> tuple[str, str]:
    from cogbot.errors import InputError
    from cogbot.gaze import Calibration
    from cogbot.nodes.calibrations import calibration_file

    path = calibration_file(folder).path
    existing = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    if not os.access(existing, os.W_OK):
        return "warn", f"cannot write in {existing}, so no calibration is kept; give another state_dir"
    if not path.exists():
        return "ok", f"no calibration yet in {folder}; the first run makes one"
    try:
        return "ok", f"{path}: {1e3 * Calibration.load(path).total_delay:.0f} ms of delay"
    except InputError as error:
        return "warn", f"{error}; the head will be measured afresh"
