"""Each measurement starts `cogbot run ... robot:=external` on a domain and a state folder of its own."""

import itertools
import signal
import statistics
import time
from collections.abc import Iterator

from std_msgs.msg import Float64MultiArray
from tqdm import tqdm

from cogbot.bench.closed_loop import follow, in_degrees, kalman_on
from cogbot.bench.figure import TARGET, Figure
from cogbot.bench.live.processes import Command, private_domain
from cogbot.bench.live.rig import rig
from cogbot.bench.live.stopping import NODES, Chase, chase
from cogbot.bench.live.watch import cores_used, pursued, pursuit, reach_tracking, watch
from cogbot.settings import topics
from cogbot.sim import scenes, score
from cogbot.sim.baselines import KALMAN
from cogbot.sim.spec import REFERENCE

_SPAN = 15.0  # [s] over which speed is measured
_STOP_LIMIT = 0.5  # [s]
_STALE = ("odometry", "frames", "target", *NODES)
_STALE_TRIALS = 80
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
_KILLS = [*itertools.product(NODES, _SIGNALS)] * 2 + [("run", signal.SIGINT), ("run", signal.SIGKILL)]


def start_up() -> Iterator[Figure]:
    starts, ends = [], []
    for _ in range(4):
        with private_domain(), rig() as robot:
            goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
            with pursuit() as command:
                robot.until(goals.__len__)
                starts.append(time.monotonic() - command.began)
                interrupted = time.monotonic()
                command.signal_all(signal.SIGINT)
                command.process.wait()
                ends.append(time.monotonic() - interrupted)
    # The first start may have had to compile.
    yield Figure(
        "live: start to first command, kernels cached", "s", statistics.median(starts[1:]), 3, TARGET
    )
    yield Figure("live: Ctrl-C to the last exit, worst", "s", max(ends), 2, TARGET)


def speed() -> Iterator[Figure]:
    with pursued(REFERENCE.but(size=(640, 480))) as (robot, command):
        run = watch(robot, command)
        yield from _load("pursuit at 640x480", run.cores, command)
    yield Figure("live: frame to command, median", "ms", run.delay(50), 8, TARGET)
    yield Figure("live: frame to command, 99th percentile", "ms", run.delay(99), 20, TARGET)
    yield Figure("live: frames left unused", "%", run.unused, 1, TARGET)


def _load(name: str, cores: float, command: Command) -> list[Figure]:
    return [
        Figure(f"live: {name}, CPU", "cores", cores, 0.5, TARGET),
        Figure(f"live: {name}, summed RSS", "MB", command.memory("Rss") / 1e6, 600, TARGET),
        Figure(f"live: {name}, summed PSS", "MB", command.memory("Pss") / 1e6, 600, TARGET),
    ]


def against_lockstep(scene: str) -> Iterator[Figure]:
    window = score.BUILT_IN
    with pursued(scene=scene) as (robot, command):
        reach_tracking(robot, command)
        robot.run_for(window[1])
    name, error = f"live: {scene}, gaze error", score.error(robot.record, window)
    yield in_degrees(name, error, score.error(follow(scenes.built_in(scene)), window), "cogbot in lockstep")
    yield in_degrees(name, error, score.error(kalman_on(robot.record, window), window), KALMAN)


def stops() -> Iterator[Figure]:
    delays, restless = [], 0
    with tqdm(desc="stop trials", total=_STALE_TRIALS + len(_KILLS), disable=None, leave=False) as progress:
        with private_domain(), chase() as trial:
            _get_tracking(trial)
            load = _load("intercept", cores_used(trial.robot, trial.command, _SPAN), trial.command)
            for what in itertools.islice(itertools.cycle(_STALE), _STALE_TRIALS):
                delays.append(trial.stale(what))
                progress.update()
        with private_domain():  # one for all, so that the saved calibration shortens each start
            for node, number in _KILLS:
                with chase() as trial:
                    _get_tracking(trial)
                    delays.append(trial.kill(node, number))
                    trial.robot.run_for(_STOP_LIMIT)
                    restless += trial.goals[-1][0] > trial.fault_time + _STOP_LIMIT
                progress.update()
    yield from load
    yield Figure(
        f"live: fault to zero cmd_vel, worst of {len(delays)}",
        "s",
        min(max(delays), 1e3),
        _STOP_LIMIT,
        TARGET,
    )
    yield Figure(
        "live: stops that came late", "trials", sum(delay > _STOP_LIMIT for delay in delays), 0, TARGET
    )
    yield Figure(f"live: heads not held after {len(_KILLS)} signals", "trials", restless, 0, TARGET)


def _get_tracking(trial: Chase) -> None:
    reach_tracking(trial.robot, trial.command)
    trial.get_going()
