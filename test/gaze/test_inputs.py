"""The stamps of the camera and the encoders, with no images."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogbot.gaze.head import Body
from cogbot.gaze.inputs import Inputs

PERIOD = 1 / 30
CLOCKS = st.sampled_from([0.0, 1000.0, 1.8e9])
ODD_STAMPS = st.one_of(st.floats(), st.floats(-3, 3), CLOCKS)


class Sensors:
    def __init__(self, now, tells_arrival):
        self.inputs, self.now, self._tells_arrival = Inputs(Body(True)), now, tells_arrival
        self.line = []  # the time of each command

    def send(self, stamp):
        """A frame and a reading, and then three commands. Returns the frame's time."""
        arrived = self.now if self._tells_arrival else None
        self.inputs.joints(stamp, (0.0, 0.0), arrived)
        time = self.inputs.frame(stamp, arrived)
        for _ in range(3):
            self.inputs.tick(self.now)
            self.line.append(self.inputs.timeline.now)
            self.now += PERIOD / 3
        return time


@settings(max_examples=100)
@given(CLOCKS, CLOCKS, st.booleans(), st.integers(0, 10), st.lists(ODD_STAMPS, max_size=12), CLOCKS)
def test_after_any_stamps_a_sound_clock_is_followed_again(now, offset, tells_arrival, sound, odd, later):
    sensors = Sensors(now, tells_arrival)
    times = [sensors.send(sensors.now - now + offset) for _ in range(sound)]
    times += [sensors.send(stamp) for stamp in odd]
    times += [sensors.send(sensors.now - now + later) for _ in range(45)]
    kept = [time for time in times if time is not None]

    assert all(map(math.isfinite, kept))
    assert kept == sorted(set(kept))
    assert None not in times[-10:]
    assert times[-1] - times[-10] == pytest.approx(9 * PERIOD, abs=1e-3)
    assert times[-1] == pytest.approx(sensors.inputs.timeline.now, abs=0.4)
    assert not sensors.inputs.frames_stale(patient=False)
    assert not sensors.inputs.encoders_stale()


@given(CLOCKS, st.booleans(), st.lists(st.floats(-2e9, 2e9) | st.floats(-1, 1), max_size=4))
def test_after_any_jumps_of_the_callers_clock_time_has_only_gone_forward(now, tells_arrival, jumps):
    sensors = Sensors(now, tells_arrival)
    for jump in (0.0, *jumps):
        sensors.now += jump
        for _ in range(20):
            time = sensors.send(sensors.now)

    assert sensors.line == sorted(sensors.line)
    assert time == pytest.approx(sensors.line[-1], abs=0.4)
    assert not sensors.inputs.encoders_stale()
