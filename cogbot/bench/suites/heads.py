"""One set of defaults on odd and random heads, and through stops, jumps and changes."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from cogbot import Gaze
from cogbot.bench.closed_loop import follow, in_degrees, kalman_on
from cogbot.bench.figure import TARGET, Data, Figure
from cogbot.gaze.limits import Limits
from cogbot.parallel import on_all_cores
from cogbot.sim import lockstep, paths, scenes, score
from cogbot.sim.baselines import KALMAN
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE, HeadSpec, random_head

_ODDITIES: dict[str, dict[str, Any]] = {
    "reversed axes": {"signs": (-1, -1)},
    "upside-down camera": {"roll": math.pi},
    "no encoders": {"has_encoders": False},
    "no camera matrix": {"has_camera_info": False},
    "stamps 0.7 s early": {"stamp_offset": -0.7},
    "stamps on arrival": {"stamps": "arrival"},
    "30% of frames dropped": {"dropped": 0.3},
    "slow and late": {"delay": 0.19, "dead_time": 0.11, "natural_frequency": 12.0, "damping": 0.45},
}
ODD_HEADS = {name: REFERENCE.but(**changes) for name, changes in _ODDITIES.items()}
ODD_HEADS["all of these"] = REFERENCE.but(**{k: v for each in _ODDITIES.values() for k, v in each.items()})
ODD_HEADS["backlash, blur and noise"] = REFERENCE.but(
    backlash=math.radians(1), encoder_step=math.tau / 4096, shutter=0.016, noise=3.0, jitter=0.005
)
RANDOM_HEADS = 200

# A random head's target swings a little past its joint limits, and stops dead in the middle.
_SWING, _LIMIT = math.radians(8), math.radians(7)
_PERIOD, _STOP, _END = 2.5, 6.25, 9.0  # [s]
_SETTLED: score.Window = (_END - 1, _END)
_MOST_HUNTING, _MOST_ERROR = math.radians(0.25), math.radians(1)
_AFTER_BREAK: score.Window = (paths.BREAK_TIME + 0.5, paths.BREAK_TIME + 3.5)
_DELAY_STEP = 18.0, 0.05  # [s]: when, and by how much


def run(data: Data) -> Iterator[Figure]:
    yield from odd_heads()
    yield from still_and_jump()
    yield from broken_patterns()
    yield from delay_step()
    yield from random_heads(range(RANDOM_HEADS))


def odd_heads() -> Iterator[Figure]:
    peer = None
    for name, head in tqdm(ODD_HEADS.items(), "odd heads", disable=None, leave=False):
        record = follow(scenes.built_in("pendulum"), head)
        peer = peer or score.error(kalman_on(record, score.BUILT_IN), score.BUILT_IN)
        error = score.error(record, score.BUILT_IN)
        yield in_degrees(f"{name}: gaze error", error, peer, f"{KALMAN}, on the reference head")


def still_and_jump() -> Iterator[Figure]:
    for name in ("reference", "backlash, blur and noise"):
        record = follow(scenes.built_in("still"), ODD_HEADS.get(name, REFERENCE), 8.0)
        yield in_degrees(f"still, {name}: hunting", score.hunting(record, (2, 8)), math.radians(0.05), TARGET)
    record = follow(scenes.built_in("jump"), duration=5.0)
    yield in_degrees("20 degree jump: overshoot", score.overshoot(record, (1, 5)), math.radians(1), TARGET)
    peer = score.error(kalman_on(record, (1, 5)), (3, 5))
    yield in_degrees("20 degree jump: error from 1 s on", score.error(record, (3, 5)), peer, KALMAN)


def broken_patterns() -> Iterator[Figure]:
    whole = 1.0, _AFTER_BREAK[1]
    for name in ("stop", "change"):
        record = follow(scenes.built_in(name), duration=whole[1])
        errors = [score.error(run, _AFTER_BREAK) for run in (record, kalman_on(record, whole))]
        yield in_degrees(f"{name}: error from 0.5 to 3.5 s after", errors[0], errors[1], KALMAN)


def delay_step() -> Iterator[Figure]:
    """True stamps show the step. Stamps taken on arrival hide it."""
    when = _DELAY_STEP[0]
    before, just_after, after = (when - 4, when), (when + 0.5, when + 3.5), (when + 10, when + 14)
    later = REFERENCE.but(delay=REFERENCE.delivery.delay + _DELAY_STEP[1])
    for stamps in ("exposure", "arrival"):
        record = follow(
            scenes.built_in("pendulum"), REFERENCE.but(delay_step=_DELAY_STEP, stamps=stamps), after[1]
        )
        name = f"delay step, stamps on {stamps}"
        peer = score.error(kalman_on(record, just_after, later), just_after)
        yield in_degrees(f"{name}: just after", score.error(record, just_after), peer, f"{KALMAN}, retuned")
        yield in_degrees(
            f"{name}: 10 s on", score.error(record, after), score.error(record, before), "cogbot, before"
        )
    # A head that is already locked to a repeating path hardly feels the step, so try one that never repeats.
    stepped, from_the_start = (
        score.error(follow(scenes.built_in("wander"), head.but(stamps="arrival"), after[1]), after)
        for head in (REFERENCE.but(delay_step=_DELAY_STEP), later)
    )
    name = "delay step, wander, stamps on arrival: 10 s on"
    yield in_degrees(name, stepped, from_the_start, "cogbot, with that delay from the start")


class Outcome(NamedTuple):
    delay_error: float  # [s]; the whole delay if the head was never measured
    unstable: bool  # it has not settled on the target
    hunting: bool  # its commands have not come to rest, though backlash may hide that
    past_limit: bool


def try_head(head: HeadSpec, seed: int) -> Outcome:
    swing = paths.pendulum(_PERIOD, _SWING)
    robot = Robot(scenes.before_head(lambda time: swing(min(time, _STOP)), seed % 4), head, seed=seed)
    gaze = Gaze(robot.camera_matrix, Limits(pan=(-_LIMIT, _LIMIT), tilt=(-_LIMIT, _LIMIT)))
    loop = lockstep.Lockstep(gaze, robot)
    loop.calibrate()
    measured = 0.0 if gaze.calibration is None else gaze.calibration.total_delay
    loop.select()
    record = loop.run_until(_END)
    settled = score.error(record, _SETTLED) < _MOST_ERROR and gaze.mode == "tracking"
    hunting = score.hunting(record, _SETTLED) > _MOST_HUNTING
    within = np.all(np.abs(record.commands.values) <= _LIMIT + 1e-9)
    return Outcome(abs(measured - head.total_delay), not settled, hunting, not within)


def random_heads(seeds: Iterable[int]) -> Iterator[Figure]:
    yield Figure("reference head: delay error", "ms", 1e3 * try_head(REFERENCE, 0).delay_error, 5.0, TARGET)
    outcomes = list(on_all_cores(try_head, [(random_head(seed), seed) for seed in seeds], "heads"))
    delay_errors, unstable, hunting, past_limit = np.array(outcomes).T
    name = f"{len(outcomes)} random heads"
    yield Figure(f"{name}: unstable or lost", "heads", float(unstable.sum()), 0.0, TARGET)
    yield Figure(f"{name}: still hunting", "heads", float(hunting.sum()), 0.0, TARGET)
    yield Figure(f"{name}: past a limit", "heads", float(past_limit.sum()), 0.0, TARGET)
    yield Figure(
        f"{name}: delay error over 15 ms", "%", 100 * float(np.mean(delay_errors > 0.015)), 5.0, TARGET
    )
