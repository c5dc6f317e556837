"""Starting ROS 2 with the Fast DDS settings that a node needs, unless the user has their own."""

import contextlib
import importlib.metadata
import os
import resource
import socket
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from cogbot.errors import InputError
from cogbot.settings.arguments import user_path

# Sending or taking frames costs a process 16 MB. A stop must never wait for another process.
Traffic = Literal["takes frames", "sends frames", "small", "stops"]

# Fast DDS 3, which came with Kilted's rclpy 9, renamed the variable and a tag.
_NAME = "fastdds" if int(importlib.metadata.version("rclpy").split(".")[0]) >= 9 else "fastrtps"
PROFILE_VARIABLE = f"{_NAME.upper()}_DEFAULT_PROFILES_FILE"
LARGE_FRAMES_PROFILE = str(Path(__file__).with_name(f"{_NAME}.xml"))
_DEEP_SOCKET_PROFILE, _QUIET_PROFILE = (
    str(Path(__file__).with_name(f"{n}.xml")) for n in ("deep_socket", "quiet")
)
DEEP_SOCKET = 4194304  # [bytes], as in that profile
_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_PROFILES_IN_WORKING_FOLDER = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
_UNDER_A_SEGMENT = 2**18  # [bytes]


def start_ros(words: Sequence[str] = (), traffic: Traffic = "takes frames") -> None:
    """Signals stay with the caller."""
    if traffic != "small" and not _user_has_profile():
        deep = traffic == "takes frames" and may_use_deep_socket()
        for_frames = _DEEP_SOCKET_PROFILE if deep else LARGE_FRAMES_PROFILE
        os.environ[PROFILE_VARIABLE] = _QUIET_PROFILE if traffic == "stops" else for_frames
    try:
        rclpy.init(args=["cogbot", *_log_arguments(), *words], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS 2 did not start: {' '.join(str(error).split())}") from error
    if stray := remove_ros_args(["cogbot", *words])[1:]:
        raise InputError(f"a node takes --ros-args -p name:=value; got {stray[0]!r}")


@contextlib.contextmanager
def joining(traffic: Traffic) -> Iterator[None]:
    """Make the process's node within this, as Fast DDS opens its transports then.

    All who send to a process through shared memory take one lock. A sender that is frozen or killed while
    it holds that lock blocks the others for a second or two, which a stop cannot wait for. No setting turns
    shared memory off under ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST, but Fast DDS does without it if it
    cannot make its segment. A limit on the size of files sees to that, and leaves discovery as it is.
    """
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    has_no_other = os.environ.get("FASTDDS_BUILTIN_TRANSPORTS", "").startswith("SHM")
    if traffic == "stops" and not (_user_has_profile() or has_no_other):
        resource.setrlimit(resource.RLIMIT_FSIZE, (_UNDER_A_SEGMENT, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def may_use_deep_socket() -> bool:
    # ROS_LOCALHOST_ONLY confines Humble by its transports, so one more would reach the network.
    if os.environ.get("ROS_LOCALHOST_ONLY") == "1" or os.environ.get("FASTDDS_BUILTIN_TRANSPORTS"):
        return False
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, DEEP_SOCKET)
        # Linux reports twice what it grants, which is at most net.core.rmem_max.
        return probe.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) >= 2 * DEEP_SOCKET


def _user_has_profile() -> bool:
    """cogbot's own does not count: a camera driver in the same shell may have been given it."""
    ours = {LARGE_FRAMES_PROFILE, _DEEP_SOCKET_PROFILE, _QUIET_PROFILE}
    named = {os.environ.get(variable) for variable in _VARIABLES} - {None, "", *ours}
    return bool(named) or any(map(os.path.exists, _PROFILES_IN_WORKING_FOLDER))


def _log_arguments() -> list[str]:
    """ROS would not start without its log file, which a service with no home folder cannot write."""
    folder = user_path(os.environ.get("ROS_LOG_DIR") or f"{os.environ.get('ROS_HOME') or '~/.ros'}/log")
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return [] if os.access(folder, os.W_OK) else ["--ros-args", "--disable-external-lib-logs", "--"]
