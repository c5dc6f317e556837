"""Pursuit through emulated servo buses and a turning base, outages, and the acceptance test."""

import math
from collections.abc import Iterator

from cogbot.bench.closed_loop import follow, in_degrees
from cogbot.bench.figure import Data, Figure
from cogbot.bench.hardware import faulty, outages, turning
from cogbot.settings.arguments import BUSES
from cogbot.sim import lockstep, scenes, score
from cogbot.sim.spec import REFERENCE

_PHASES = (6.0, 6.35)  # [s]: the head halts near the middle, and at the end of its swing
_NEVER = 99.0  # [s], as JSON has no infinity


def run(_: Data) -> Iterator[Figure]:
    yield from buses()
    for name, path in turning.PATHS.items():
        errors = turning.cogbot_error(path), turning.pid_error(path)
        yield in_degrees(f"head:=none, {name}: error", *errors, "PID on the turn rate")
    yield from unplugged()
    yield from acceptance()


def buses() -> Iterator[Figure]:
    for scene in ("pendulum", "wander"):
        direct = score.error(follow(scenes.built_in(scene), limits=faulty.LIMITS), score.BUILT_IN)
        coarse = follow(
            scenes.built_in(scene), REFERENCE.but(encoder_step=math.tau / 4096), limits=faulty.LIMITS
        )
        error = score.error(coarse, score.BUILT_IN)
        yield in_degrees(f"4096-tick encoders alone, {scene}: error", error, direct, "cogbot without the bus")
        for bus in BUSES:
            follower = outages.through(bus, scene)
            error = score.error(lockstep.run(follower, follower.robot), score.BUILT_IN)
            yield in_degrees(f"{bus}, {scene}: error", error, direct, "cogbot without the bus")


def unplugged() -> Iterator[Figure]:
    for bus, part in (("feetech", "camera"), *((bus, "port") for bus in BUSES)):
        runs = [outages.recovery(bus, part, start) for start in _PHASES]
        name = "camera" if part == "camera" else f"{bus} port"
        delay = min(_NEVER, max(one.delay for one in runs))
        yield Figure(f"{name} lost for 3 s: on target after", "s", delay, 3.0, "the limit")
        leap, limit = max(one.leap for one in runs), 0.025 * faulty.LIMITS.speed
        yield in_degrees(f"{name} lost for 3 s: longest step", leap, limit, "the speed limit for 25 ms")


def acceptance() -> Iterator[Figure]:
    for bus in BUSES:
        checks = faulty.accept(faulty.head(backlash=math.radians(0.5))(), bus).checks
        yield Figure(
            f"accept, {bus}: passed", "checks", sum(one.passed for one in checks), len(checks), "all"
        )
    found = sum(map(faulty.is_found, faulty.FAULTS.values()))
    yield Figure("accept: faults found and named", "heads", found, len(faulty.FAULTS), "all")
