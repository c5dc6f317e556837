"""Pursuit over ROS 2: its first run, its cost beside a CSRT node, other cameras, and a shared core."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

from std_msgs.msg import Float64MultiArray
from tqdm import tqdm

from cogbot.bench import csrt_follower
from cogbot.bench.closed_loop import in_degrees
from cogbot.bench.figure import TARGET, Data, Figure, leave_out
from cogbot.bench.live.processes import private_domain
from cogbot.bench.live.rig import rig
from cogbot.bench.live.watch import cores_used, csrt_and_pid, pursued, pursuit, reach_tracking, watch
from cogbot.files.clips import find_clips
from cogbot.files.video import frame_rate
from cogbot.geometry.box import Box
from cogbot.settings import topics
from cogbot.sim import score
from cogbot.sim.spec import REFERENCE

_VGA = REFERENCE.but(size=(640, 480))
_PEER = "an rclpy node, CSRT + PID"
_SPAN = 10.0  # [s]
_CAMERAS = (  # size, rate and whether compressed
    ((160, 120), 10, False),
    ((320, 240), 120, False),
    ((640, 480), 120, False),
    ((1280, 720), 60, False),
    ((1280, 720), 60, True),
    ((1920, 1080), 30, False),
    ((1920, 1080), 30, True),
)


def first_run() -> Iterator[Figure]:
    with private_domain() as scratch, rig() as robot:
        goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(scratch / "kernels")), pursuit() as command:
            robot.expect(lambda: goals, command, "pursuit never began")
            yield Figure(
                "speed: first run, to the first command", "s", time.monotonic() - command.began, 30, TARGET
            )


def beside_csrt(data: Data) -> Iterator[Figure]:
    """Nothing listens to pursuit but the head, as on a robot."""
    if not csrt_follower.available():
        leave_out("the CSRT node", "it needs opencv-contrib-python-headless")
        return
    scenes: list[tuple[str, float, dict[str, Any]]] = [("wander", _SPAN, {"scene": "wander"})]
    for clip in find_clips(data.clips) if data.clips else ():
        span = min(_SPAN, len(clip.boxes) / frame_rate(clip.video))
        scenes.append((clip.name, span, {"scene": str(clip.video), "target": str(Box(*clip.boxes[0]))}))
    for name, span, scene in tqdm(scenes, "beside CSRT", disable=None, leave=False):
        with pursued(_VGA, **scene) as (robot, command):
            reach_tracking(robot, command)
            ours = cores_used(robot, command, span)
        yield Figure(
            f"speed: pursuit on {name}, CPU", "cores", ours, csrt_and_pid(_VGA, span, **scene), _PEER
        )


def cameras() -> Iterator[Figure]:
    """Each has Fast DDS's default settings, as a stranger's driver would."""
    for size, rate, compressed in tqdm(_CAMERAS, "cameras", disable=None, leave=False):
        head = REFERENCE.but(size=size, rate=rate)
        with pursued(head, compressed=compressed, scene="eight", camera_has_profile=False) as pair:
            run = watch(*pair, _SPAN)
        interval = 1e3 / rate, "a frame's interval"
        name = f"speed: {size[0]}x{size[1]} {'JPEG' if compressed else 'raw'} at {rate} Hz"
        yield Figure(f"{name}, unused", "%", run.unused, 1, TARGET)
        yield Figure(f"{name}, median", "ms", run.delay(50), *interval)
        bound = (12.0, TARGET) if (size, rate) == ((1280, 720), 60) else interval
        yield Figure(f"{name}, 99th", "ms", run.delay(99), *bound)
        yield Figure(f"{name}, CPU", "cores", run.cores, 1, "one core")


def shared_core() -> Iterator[Figure]:
    """The rig has the other cores."""
    *others, core = every = sorted(os.sched_getaffinity(0))
    if not others:
        leave_out("the shared core", "the rig needs a second one")
        return
    for scene in ("pendulum", "wander"):
        with pursued(_VGA, scene=scene) as pair:
            free = watch(*pair)
        os.sched_setaffinity(0, others)
        try:
            with _busy(core), pursued(_VGA, cores=[core], scene=scene) as pair:
                held = watch(*pair)
        finally:
            os.sched_setaffinity(0, every)
        ours, unloaded = (score.error(run.record, score.BUILT_IN) for run in (held, free))
        yield in_degrees(f"speed: shared core, {scene}, gaze error", ours, unloaded, "cogbot, unloaded")
        yield Figure(
            f"speed: shared core, {scene}, 99th", "ms", held.delay(99), free.delay(99), "cogbot, unloaded"
        )


@contextlib.contextmanager
def _busy(core: int) -> Iterator[None]:
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**6))"  # it never outlives us
    with subprocess.Popen([sys.executable, "-c", spin], start_new_session=True) as process:
        try:
            os.sched_setaffinity(process.pid, [core])
            yield
        finally:
            process.kill()
