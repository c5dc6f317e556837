"""The classic guidance laws, for a point that flies at 1 m/s and turns freely."""

import math
from collections.abc import Callable

import numpy as np

from cogbot.behaviour.intercept import laws
from cogbot.experiments.echoes import Path, Track, circle
from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.forecast import Forecaster
from cogbot.geometry.arrays import Floats

MODEL = "interception"
_SPEED = 1.0  # [m/s]
_LONGEST = 6.0  # [s] of a chase
_SCAN = np.linspace(0, 4, 201)  # [s] ahead
_WATCHED = 1.5  # [s] of echoes before a chase


def _chase(
    law: str, path: Path, foresee: Callable[[float], Floats], start: Floats, step: float
) -> tuple[float, Floats]:
    """The time of the catch, if any, and the way flown. `foresee(now)` is the believed path at `_SCAN`.

    A catch is to come within what is flown in 2.5 steps.
    """
    way, heading = [start], laws.pure_pursuit(path(0.0) - start)
    for now in np.arange(0, _LONGEST, step):
        if math.dist(way[-1], path(now)) < 2.5 * step * _SPEED:
            return float(now), np.array(way)
        offsets = foresee(now) - way[-1]
        velocity = (offsets[1] - offsets[0]) / _SCAN[1]
        if law == "pure pursuit":
            heading = laws.pure_pursuit(offsets[0])
        elif law == "constant bearing":
            heading = laws.constant_bearing(offsets[0], velocity, _SPEED)
        elif law == "proportional navigation":
            heading += step * laws.proportional_navigation(offsets[0], velocity - _flight(heading))
        else:
            when = laws.meeting_time(_SCAN, np.hypot(*offsets.T) / _SPEED)
            heading = laws.pure_pursuit(np.array([np.interp(when, _SCAN, axis) for axis in offsets.T]))
        way.append(way[-1] + step * _flight(heading))
    return math.inf, np.array(way)


def _flight(heading: float) -> Floats:
    return _SPEED * np.array([math.cos(heading), math.sin(heading)])


def _hunt(law: str, track: Track, start: Floats, seed: int) -> tuple[float, Floats]:
    """From the echoes alone, through the robot's forecaster."""
    forecaster, heard = Forecaster(seed=seed), 0

    def foresee(now: float) -> Floats:
        nonlocal heard
        while track.stamps[heard] <= _WATCHED + now:
            forecaster.observe(track.stamps[heard], track.echoes[heard])
            heard += 1
        return forecaster.path(_WATCHED + now - track.stamps[heard - 1] + _SCAN)

    return _chase(law, lambda now: track.path(_WATCHED + now), foresee, start, 0.02)


@experiment(MODEL)
def intercept_laws(run: Run) -> list[Check]:
    """A target crosses 2 m away at 0.7 m/s. Pure pursuit takes 3.92 s, constant bearing and the meeting point
    2.80 s, and proportional navigation lies between. On Erwin's circles the meeting point catches more."""

    def crossing(times: Floats) -> Floats:
        return np.array([2.0, 0.0]) + np.multiply.outer(times, (0, 0.7))

    straight, circles = run.panels(2)
    times = {}
    for law, style in {
        "pure pursuit": "-",
        "constant bearing": "-",
        "meeting point": ":",
        "proportional navigation": "-",
    }.items():
        times[law], way = _chase(law, crossing, lambda now: crossing(now + _SCAN), np.zeros(2), 0.002)
        straight.plot(*way.T, style, linewidth=2, label=f"{law}, {times[law]:.2f} s")
    straight.plot(*crossing(np.array([0, 4])).T, "k--", label="target")
    straight.set(xlabel="x [m]", ylabel="y [m]", aspect="equal", xlim=(-0.8, 2.2))

    random, caught = np.random.default_rng(run.seed), {}
    tracks = [
        Track.heard(circle(random), random, _WATCHED + _LONGEST + 1) for _ in range(12 if run.quick else 60)
    ]
    for law, colour in (("pure pursuit", "C0"), ("meeting point", "C2")):
        hunts = [_hunt(law, track, np.array([-1.5, 0.5]), run.seed) for track in tracks]
        caught[law] = float(np.mean([math.isfinite(time) for time, _ in hunts]))
        circles.plot(*hunts[0][1].T, colour, label=f"{law} catches {caught[law]:.0%}")
    circles.plot(*tracks[0].path(np.linspace(0, 1.3, 60)).T, "k--", label="target")
    circles.set(
        title="to within 5 cm, in 6 s", xlabel="x [m]", ylabel="y [m]", aspect="equal", ylim=(-0.3, 2)
    )

    homing, direct = 2 / (1 - 0.7**2), 2 / math.sqrt(1 - 0.7**2)
    return [
        Check("control: pure pursuit [s]", times["pure pursuit"], 0.97 * homing, 1.03 * homing),
        *(
            Check(f"{law} [s]", times[law], 0.97 * direct, 1.03 * direct)
            for law in ("constant bearing", "meeting point")
        ),
        Check("proportional navigation [s]", times["proportional navigation"], direct, homing),
        Check("circles caught by the meeting point", caught["meeting point"], above=caught["pure pursuit"]),
    ]
