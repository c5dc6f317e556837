"""How targets move: as bearings [rad] before a head, or as places [m] on a floor."""

import math
from functools import lru_cache

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.sim.world import Path

BREAK_TIME = 10.0  # [s] at which a pattern stops or changes
JUMP_TIME = 2.0  # [s]
_WANDER_RATE, _WANDER_SAMPLES = 100.0, 2**16  # [Hz]; it repeats after 11 minutes
_WANDER_CUTOFF = 0.4  # [Hz]


def pendulum(period: float, swing: float) -> Path:
    """It rises at each end, as on a string three swings long."""

    def path(time: float) -> tuple[float, float]:
        pan = swing * math.sin(math.tau * time / period)
        return pan, math.sqrt(9 * swing**2 - pan**2) - 3 * swing

    return path


def eight(period: float, swing: float) -> Path:
    return lambda time: (
        swing * math.sin(math.tau * time / period),
        swing / 2 * math.sin(2 * math.tau * time / period),
    )


def half_sine(period: float, swing: float) -> Path:
    """A sine that rests during its negative half."""
    return lambda time: (swing * max(0.0, math.sin(math.tau * time / period)), 0.0)


def bounce(period: float, swing: float) -> Path:
    """A ball dropped from straight ahead, which bounces once a period and goes from wall to wall."""
    return lambda time: (
        _between_walls(swing * time / (1.3 * period), swing),
        swing * (2 * ((time / period + 0.5) % 1) - 1) ** 2,
    )


def wander(spread: float, seed: int) -> Path:
    """White noise through a third-order Butterworth low-pass, `spread` RMS from straight ahead."""
    samples = spread * _unit_wander(seed)

    def path(time: float) -> list[float]:
        index, share = divmod(time * _WANDER_RATE % _WANDER_SAMPLES, 1)
        (pan, tilt), (next_pan, next_tilt) = samples[int(index) : int(index) + 2].tolist()
        return [pan + share * (next_pan - pan), tilt + share * (next_tilt - tilt)]

    return path


@lru_cache(maxsize=4)
def _unit_wander(seed: int) -> Floats:
    noise = np.random.default_rng([seed, 4]).standard_normal((_WANDER_SAMPLES, 2))
    gain = 1 / np.sqrt(1 + (np.fft.rfftfreq(_WANDER_SAMPLES, 1 / _WANDER_RATE) / _WANDER_CUTOFF) ** 6)
    samples = np.fft.irfft(np.fft.rfft(noise, axis=0) * gain[:, None], axis=0)
    distances = np.linalg.norm(samples, axis=1)
    from_the_middle = (distances.argmin() + np.arange(_WANDER_SAMPLES + 1)) % _WANDER_SAMPLES
    return samples[from_the_middle] / np.sqrt(np.mean(distances**2))


def jump(size: float) -> Path:
    return lambda time: (size if time >= JUMP_TIME else 0.0, 0.0)


def stopping(path: Path) -> Path:
    return lambda time: path(min(time, BREAK_TIME))


def changing(first: Path, second: Path) -> Path:
    """`second`, which starts straight ahead, goes on from where `first` breaks off."""
    (pan, tilt) = first(BREAK_TIME)

    def path(time: float) -> tuple[float, float]:
        before = time < BREAK_TIME
        moved = first(time) if before else second(time - BREAK_TIME)
        return (moved[0], moved[1]) if before else (pan + moved[0], tilt + moved[1])

    return path


def circling(centre: tuple[float, float], radius: float, speed: float, phase: float = 0.0) -> Path:
    """Anticlockwise, or clockwise at a speed below zero."""
    return lambda time: (
        centre[0] + radius * math.cos(phase + speed / radius * time),
        centre[1] + radius * math.sin(phase + speed / radius * time),
    )


def straight(start: tuple[float, float], heading: float, speed: float) -> Path:
    return weaving(start, heading, speed, 0.0, 1.0)


def weaving(start: tuple[float, float], heading: float, speed: float, swing: float, period: float) -> Path:
    """`speed` is along the heading, and `swing` [m] to either side of it."""
    cos, sin = math.cos(heading), math.sin(heading)

    def path(time: float) -> tuple[float, float]:
        along, aside = speed * time, swing * math.sin(math.tau * time / period)
        return start[0] + along * cos - aside * sin, start[1] + along * sin + aside * cos

    return path


def bouncing(centre: tuple[float, float], reach: tuple[float, float], heading: float, speed: float) -> Path:
    """From the centre of a pen whose walls are `reach` away in x and y."""
    return lambda time: (
        centre[0] + _between_walls(speed * math.cos(heading) * time, reach[0]),
        centre[1] + _between_walls(speed * math.sin(heading) * time, reach[1]),
    )


def _between_walls(travel: float, reach: float) -> float:
    return abs((travel - reach) % (4 * reach) - 2 * reach) - reach
