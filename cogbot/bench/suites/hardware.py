"""Pursuit through emulated servo buses and a turning base, outages, and the acceptance test."""

import itertools
import math
from collections.abc import Iterator

from cogbot.bench.closed_loop import follow, in_degrees
from cogbot.bench.figure import Data, Figure
from cogbot.bench.hardware import faulty, outages, turning
from cogbot.parallel import on_all_cores
from cogbot.settings.arguments import BUSES
from cogbot.sim import lockstep, scenes, score
from cogbot.sim.spec import REFERENCE

_PHASES = (6.0, 6.35)  # [s]: the head halts near the middle, and at the end of its swing
_DIRECT, _TICKS_ALONE = "cogbot without the bus", "4096-tick encoders alone"
_NEVER = 99.0  # [s], as JSON has no infinity


def run(_: Data) -> Iterator[Figure]:
    yield from buses()
    yield from turning_base()
    yield from unplugged()
    yield from acceptance()


def buses() -> Iterator[Figure]:
    routes = (_DIRECT, _TICKS_ALONE, *BUSES)
    cases = list(itertools.product(("pendulum", "wander"), routes))
    errors = dict(zip(cases, on_all_cores(_error, cases, "buses"), strict=True))
    for (scene, route), error in errors.items():
        if route != _DIRECT:
            yield in_degrees(f"{route}, {scene}: error", error, errors[scene, _DIRECT], _DIRECT)


def _error(scene: str, route: str) -> float:
    if route in BUSES:
        follower = outages.through(route, scene)
        return score.error(lockstep.run(follower, follower.robot), score.BUILT_IN)
    head = REFERENCE.but(encoder_step=math.tau / 4096) if route == _TICKS_ALONE else REFERENCE
    return score.error(follow(scenes.built_in(scene), head, limits=faulty.LIMITS), score.BUILT_IN)


def turning_base() -> Iterator[Figure]:
    results = on_all_cores(_turning_errors, zip(turning.PATHS), "turning")
    for name, errors in zip(turning.PATHS, results, strict=True):
        yield in_degrees(f"head:=none, {name}: error", *errors, "PID on the turn rate")


def _turning_errors(path: str) -> tuple[float, float]:
    return turning.cogbot_error(turning.PATHS[path]), turning.pid_error(turning.PATHS[path])


def unplugged() -> Iterator[Figure]:
    losses = {"camera": ("feetech", "camera")} | {f"{bus} port": (bus, "port") for bus in BUSES}
    cases = [(*loss, start) for loss in losses.values() for start in _PHASES]
    recoveries = iter(list(on_all_cores(outages.recovery, cases, "outages")))
    for name in losses:
        runs = [next(recoveries) for _ in _PHASES]
        delay = min(_NEVER, max(one.delay for one in runs))
        yield Figure(f"{name} lost for 3 s: on target after", "s", delay, 3.0, "the limit")
        leap, limit = max(one.leap for one in runs), 0.025 * faulty.LIMITS.speed
        yield in_degrees(f"{name} lost for 3 s: longest step", leap, limit, "the speed limit for 25 ms")


def acceptance() -> Iterator[Figure]:
    for bus, passes in zip(BUSES, on_all_cores(_passes, zip(BUSES), "sound heads"), strict=True):
        yield Figure(f"accept, {bus}: passed", "checks", sum(passes), len(passes), "all")
    found = sum(on_all_cores(_is_found, zip(faulty.FAULTS), "faulty heads"))
    yield Figure("accept: faults found and named", "heads", found, len(faulty.FAULTS), "all")


def _passes(bus: str) -> list[bool]:
    checks = faulty.accept(faulty.head(backlash=math.radians(0.5))(), bus).checks
    return [bool(check.passed) for check in checks]


def _is_found(fault: str) -> bool:
    return faulty.is_found(faulty.FAULTS[fault])
