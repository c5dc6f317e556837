"""The arguments that every graph takes."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from cogbot.errors import InputError
from cogbot.settings.declaration import Settings, setting, split_numbers

ROS_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
SIMULATORS = ("sim", "gazebo")
BUSES = ("dynamixel", "feetech", "maestro")


@dataclass(frozen=True)
class Arguments(Settings):
    robot: str = setting(
        "sim",
        "The built-in simulator, Gazebo, someone else's drivers, or servos on a serial port.",
        choices=(*SIMULATORS, "external", *BUSES),
    )
    head: str = setting(
        "pan-tilt",
        "The joints that carry the camera. With `none`, the base turns instead.",
        choices=("pan-tilt", "pan", "none"),
    )
    port: str = setting("", "The servos' serial device, best named by its link in /dev/serial/by-id.")
    camera: str = setting(
        "",
        "A device number or path, a video file or a stream URL, in place of the robot's own camera. "
        "In the simulator its picture hangs before the head.",
    )
    scene: str = setting(
        "", "A built-in scene, or a video file that becomes the simulated world. Each graph has its default."
    )
    target: str = setting(
        "auto",
        "`auto` for the most coherent moving thing, `none` to wait for `target/select`, or a box x,y,w,h "
        "in the first frame of the camera or of the scene's file.",
    )
    drive: bool = setting(False, "Whether the base may move. In both simulators the default is true.")
    namespace: str = setting("", "Of every node and topic. In both simulators it is `sim`; `/` is none.")
    params_file: str = setting("", "A ROS 2 parameter file. Arguments override it.")
    use_sim_time: bool = setting(
        False, "Take time from `/clock`. A simulator then publishes it, and slows for a busy computer."
    )
    duration: float = setting(
        0.0, "Stop this long after the kernels have loaded; 0 runs on.", unit="s", within=(0, math.inf)
    )
    report: str = setting("", "Write the run's report to this folder.")
    record: str = setting("", "Record pursuit's inputs and goals in this new folder, as a bag to replay.")
    state_dir: str = setting(
        "", "Where calibration and learning are kept. By default, `cogbot` in the user's state folder."
    )
    view: bool = setting(False, "Serve the live page, to this computer alone.")

    def __post_init__(self) -> None:
        target_box(self.target)
        if self.namespace.strip("/") and not ROS_NAME.fullmatch(self.namespace.rstrip("/")):
            raise InputError(f"namespace {self.namespace!r} must be letters, digits and _, a letter first")
        if self.scene and self.robot not in SIMULATORS:
            raise InputError(f"scene:={self.scene} needs robot:=sim; a real robot takes camera:=FILE")
        if self.camera and self.robot == "gazebo":
            raise InputError(f"Gazebo renders its own camera; camera:={self.camera} needs robot:=sim")
        if self.scene and self.camera:
            raise InputError("give scene or camera, not both: each is what hangs before the simulated head")
        if self.record and os.path.lexists(user_path(self.record)):
            raise InputError(f"record:={self.record} exists already; give the recording a new name")
        report, record = (Path(os.path.realpath(user_path(one))) for one in (self.report, self.record))
        if self.record and self.report and report.is_relative_to(record):
            raise InputError(f"report:={self.report} lies in record:={self.record}; give each its own folder")
        for name in ("report", "record", "state_dir"):
            if getattr(self, name):
                # A robot runs on without keeping its state, and says so.
                _check_folder(name, getattr(self, name), must_write=name != "state_dir")


def user_path(text: str) -> Path:
    """No shell expands a ~ that follows `:=`."""
    return Path(os.path.expanduser(text))


def _check_folder(name: str, given: str, must_write: bool) -> None:
    """Before the run, whose results would otherwise be lost at its end."""
    folder = user_path(given).absolute()
    nearest = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    if not nearest.is_dir():
        raise InputError(f"{name}:={given} must be a folder, and {nearest} is a file")
    if must_write and not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{name}:={given} cannot be written, as {nearest} is read-only")


def target_box(target: str) -> tuple[float, ...] | None:
    """The box that the `target` argument gives, if it gives one."""
    if target in ("auto", "none"):
        return None
    try:
        box = tuple(map(float, split_numbers(target)))
    except ValueError:
        box = ()
    if len(box) != 4 or not all(map(math.isfinite, box)) or min(box[2:]) < 0:
        raise InputError(f"target is auto, none or a box x,y,w,h with no negative size; got {target!r}")
    return box


def state_folder(state_dir: str, robot: str, namespace: str) -> Path:
    """One folder for each robot, so that the simulator's state never replaces a real robot's."""
    default = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state") / "cogbot"
    return user_path(state_dir or str(default)) / robot / namespace.strip("/")
