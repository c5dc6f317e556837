"""The drivers and the vendors' SDKs against emulated buses: in lockstep, and through a pseudo-terminal."""

import math
import os
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from types import ModuleType

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

from cogbot.errors import InputError
from cogbot.hardware.servos import checks
from cogbot.hardware.servos.head import ServoHead
from cogbot.nodes.plan import plan
from cogbot.settings.arguments import BUSES
from cogbot.settings.hardware import ServoSettings
from cogbot.sim import scenes
from cogbot.sim.buses import DEVICES
from cogbot.sim.buses.terminal import Terminal
from cogbot.sim.buses.wire import SteppedLine, Wire
from cogbot.sim.robot import Robot

SMART = ("dynamixel", "feetech")
TICK = math.tau / 4096
LEAP = 0.025 * ServoSettings.head_speed  # a hobby servo gets a pulse every 20 ms


def device_of(kind, heading=(0.0, 0.0), now=0.0):
    scene = scenes.built_in("blank")
    scene.first_heading = lambda: heading
    return DEVICES[kind](Robot(scene, now=now))


class Bench:
    def __init__(self, kind, heading=(0.0, 0.0), latency=0.001, **settings):
        self.device = device_of(kind, heading)
        self.line = SteppedLine(Wire(self.device, latency))
        self.line.now, self.warnings = 0.0, []
        self.head = ServoHead(
            ServoSettings(robot=kind, port="/dev/bus", **settings),
            lambda text: self.warnings.append((self.line.now, text)),
            self.line.open,
        )

    def run(self, seconds, goal=None):
        readings, end = [], self.line.now + seconds
        while (now := self.line.now) < end:
            if goal is not None:
                self.head.aim(now, goal)
            readings.append(self.head.cycle(now))
            self.line.now = max(self.line.now, now + self.head.period)
            self.device.run_until(self.line.now)
        return [reading for reading in readings if reading]

    @property
    def pose(self):
        return [self.device.angle(self.line.now, joint) for joint in (0, 1)]

    @property
    def longest_leap(self):
        return np.abs(np.diff(np.array(self.device.goals)[:, 1:], axis=0)).max()


@contextmanager
def terminal(kind, folder, heading=(0.0, 0.0)):
    port = Terminal(Wire(device_of(kind, heading, time.monotonic())), folder / "port", time.monotonic)
    try:
        yield port
    finally:
        port.unplug()


def replies(device, text):
    return b"".join(reply for byte in bytes.fromhex(text) for reply in device.hear(0.0, byte)).hex(" ")


def test_the_dynamixel_emulator_answers_the_manuals_examples_to_the_byte():
    device = device_of("dynamixel", heading=((166 - 2048) * TICK, 0.0))
    device.set(1, (0, 2), 1030)
    device.set(1, (6, 1), 38)

    assert replies(device, "ff ff fd 00 01 03 00 01 19 4e") == "ff ff fd 00 01 07 00 55 00 06 04 26 65 5d"
    read = replies(device, "ff ff fd 00 01 07 00 02 84 00 04 00 1d 15")
    assert read == "ff ff fd 00 01 08 00 55 00 a6 00 00 00 8c c0"
    replies(device, "ff ff fd 00 01 09 00 03 74 00 00 02 00 00 ca 89")
    assert device.get(1, (116, 4)) == 512


def test_the_maestro_emulator_takes_the_manuals_example():
    assert replies(device_of("maestro"), "84 02 70 2e 90 02") == "70 17"  # 6000 quarter-microseconds


@pytest.mark.parametrize("kind", SMART)
def test_torque_comes_on_where_the_head_stands_and_stays_on_at_exit(kind):
    bench = Bench(kind, heading=(0.5, -0.3))

    readings = bench.run(1.0)
    bench.head.close()

    assert np.array([reading.angles for reading in readings]) == pytest.approx(
        np.tile((0.5, -0.3), (len(readings), 1)), abs=2 * TICK
    )
    assert [table[bench.device.torque] for table in bench.device.tables.values()] == [1, 1]
    assert bench.device.eeprom_writes == 0


@pytest.mark.parametrize("kind", BUSES)
def test_a_wild_goal_is_reached_only_as_far_as_the_limits_and_never_in_one_leap(kind):
    bench = Bench(kind)
    bench.run(4.0)

    bench.run(1.0, goal=(3.0, -3.0))
    bench.run(0.2, goal=(math.nan, 0.0))

    assert np.degrees(bench.pose) == pytest.approx([45, -30], abs=0.1)
    assert bench.longest_leap < LEAP


@pytest.mark.parametrize(
    ("kind", "latency", "rate"), [("dynamixel", 0.001, 72), ("dynamixel", 0.016, 62), ("feetech", 0.001, 100)]
)
def test_a_cycle_takes_the_time_of_its_bytes_and_readings_are_stamped_when_sampled(kind, latency, rate):
    bench = Bench(kind, latency=latency)
    bench.run(0.5)
    truths, read = [], bench.device.read
    bench.device.read = lambda time, *rest: truths.append(time) or read(time, *rest)

    readings = bench.run(1.0)

    assert len(readings) == pytest.approx(rate, abs=2)
    assert [reading.stamp for reading in readings] == pytest.approx(truths[::2], abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "register", "value", "words"),
    [
        ("dynamixel", (0, 2), 350, "model number 350"),  # an XL-320
        ("dynamixel", (0, 2), 2020, "model number 2020"),  # of the P series
        ("dynamixel", (11, 1), 1, "operating mode 1"),
        ("dynamixel", (48, 4), 2200, "tilt_limits"),
        ("feetech", (3, 2), 1284, "model number 1284"),  # an SCS0009
        ("feetech", (33, 1), 1, "operating mode 1"),
    ],
)
def test_a_servo_that_is_not_what_the_driver_expects_is_refused_untouched(kind, register, value, words):
    bench = Bench(kind)
    bench.device.set(2, register, value)

    with pytest.raises(InputError, match=f"servo 2 on /dev/bus.*{words}|{words}.*servo 2"):
        bench.head.connect()

    assert not any(table[bench.device.torque] for table in bench.device.tables.values())


@pytest.mark.parametrize("kind", SMART)
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"baud": 115200}, "at 115200 baud"),
        ({"tilt_id": 7}, "servo 7 .* tilt_id"),
        ({"pan_centre": 3700}, "horn"),
    ],
)
def test_a_wrong_baud_rate_id_or_centre_is_named(kind, settings, words):
    with pytest.raises(InputError, match=words):
        Bench(kind, **settings).head.connect()


@pytest.mark.parametrize("kind", SMART)
def test_a_head_that_stands_outside_its_limits_stays_limp_until_it_is_turned_back(kind):
    bench = Bench(kind, heading=(0.0, 1.2))

    bench.run(0.5, goal=(0.0, 0.0))
    assert "tilt servo" in bench.head.fault
    assert not any(table[bench.device.torque] for table in bench.device.tables.values())

    bench.device.turn(bench.line.now, 1, 0.1)
    bench.run(1.0)
    assert (bench.head.ready, bench.head.fault) == (True, None)


def test_a_feetech_position_of_minus_one_is_not_read_as_32769():
    bench = Bench("feetech")
    bench.device.offsets[1] = -2049

    assert bench.run(0.1)[-1].angles[0] == pytest.approx(-2049 * TICK)


@pytest.mark.parametrize("turns", [-1, 2])
def test_whole_turns_that_a_limp_dynamixel_has_counted_are_dropped(turns):
    bench = Bench("dynamixel", heading=(0.2, 0.0))
    bench.device.offsets[1] = 4096 * turns

    assert bench.run(0.5)[-1].angles == pytest.approx([0.2, 0.0], abs=2 * TICK)
    assert bench.head.ready


@pytest.mark.parametrize("kind", SMART)
def test_a_damaged_reply_from_either_servo_is_no_reading(kind):
    bench, random = Bench(kind, heading=(0.4, 0.2)), np.random.default_rng(0)
    bench.run(0.5)
    hear = bench.device.hear

    def spoil(reply):
        place, damage = random.integers(len(reply)), random.integers(20)
        flipped = reply[:place] + bytes([reply[place] ^ 1 << random.integers(8)]) + reply[place + 1 :]
        return {0: flipped, 1: reply[:place], 2: b""}.get(damage, reply)

    bench.device.hear = lambda *heard: [spoil(reply) for reply in hear(*heard)]
    readings = bench.run(10.0)

    assert bench.head.failed_reads > 30
    assert len(readings) > 100
    assert np.abs(np.array([reading.angles for reading in readings]) - (0.4, 0.2)).max() < 2 * TICK


def noisy(data, random, share):
    """That share of packets has a bit flipped, a byte lost, a byte added or its end cut off."""
    if random.random() >= share:
        return data
    place, byte = random.integers(len(data)), bytes([random.integers(256)])
    flipped = bytes([data[place] ^ 1 << random.integers(8)])
    rest = data[place + 1 :]
    return data[:place] + [flipped + rest, rest, byte + data[place:], b""][random.integers(4)]


ANGLES = st.floats(-2, 2) | st.floats()


@pytest.mark.parametrize("kind", BUSES)
@hypothesis.settings(max_examples=20, phases=[hypothesis.Phase.generate])
@hypothesis.given(
    goals=st.lists(st.tuples(ANGLES, ANGLES), min_size=2, max_size=4),
    share=st.sampled_from([0.05, 0.2, 0.5]),
    both_ways=st.booleans(),
    seed=st.integers(0, 999),
)
def test_no_goal_or_noise_makes_a_servo_leap_or_leave_its_limits(kind, goals, share, both_ways, seed):
    bench, random = Bench(kind), np.random.default_rng(seed)
    if kind == "maestro":
        bench.device.targets[:2] = 6000, 6000
    bench.run(0.9 if kind == "maestro" else 0.1)
    hear, send = bench.device.hear, bench.line.wire.send
    bench.device.hear = lambda *heard: [noisy(reply, random, share) for reply in hear(*heard)]
    both_ways &= kind == "dynamixel"  # a Feetech's checksum has 8 bits, and a Maestro has none
    device, turn, leaps, last = bench.device, bench.device.turn, [0.0], [0.0, 0.0]

    def turn_and_measure(time, joint, angle):
        """To be held where it stands is no leap."""
        leaps.append(min(abs(angle - last[joint]), abs(angle - device.angle(time, joint))))
        last[joint] = angle
        turn(time, joint, angle)

    def send_noisily(now, data, baud):
        send(now, noisy(data, random, share * both_ways), baud)
        bench.device.heard.clear()  # a servo gives up on a packet at the pause after it

    bench.line.wire.send, device.turn = send_noisily, turn_and_measure
    for goal in goals:
        bench.run(0.5, goal)
    bench.device.hear, bench.line.wire.send = hear, send
    bench.run(1.4, goal=(0.1, -0.1))

    assert (np.abs(np.array(bench.device.goals)[:, 1:]) <= np.array([0.7853, 0.5235]) + 0.01).all()
    assert both_ways or max(leaps) <= 3.5 * LEAP  # a late cycle's stride, and a pulse's worth of others
    assert bench.pose == pytest.approx((0.1, -0.1), abs=0.01)
    assert kind == "maestro" or bench.device.eeprom_writes == 0


@pytest.mark.parametrize("kind", BUSES)
def test_another_device_that_chatters_on_the_port_is_refused(kind):
    bench = Bench(kind)
    bench.line.read = lambda size: (b"$GPGGA," * size)[:size]

    with pytest.raises(InputError, match="answer"):
        bench.head.connect()


@pytest.mark.parametrize("kind", SMART)
def test_a_servos_own_alarm_halts_the_head_and_is_named(kind):
    bench = Bench(kind)
    bench.run(0.5)

    bench.device.alarms[2] = 1 << 5
    bench.run(0.1)

    assert not bench.head.ready
    assert "servo 2 on /dev/bus reports an error: overload" in bench.head.fault


@pytest.mark.parametrize("kind", BUSES)
@pytest.mark.parametrize("outage", ["plugged", "powered"])
@pytest.mark.parametrize("seconds", [0.1, 3.0])
def test_after_the_port_or_the_power_returns_the_head_is_held_where_it_stands(kind, outage, seconds):
    bench = Bench(kind)
    bench.run(4.0)
    bench.run(1.0, goal=(0.5, 0.2))
    part = bench.line if outage == "plugged" else bench.line.wire

    setattr(part, outage, False)
    bench.device.restart(bench.line.now)
    assert not bench.run(seconds)
    assert seconds < 1 or ("/dev/bus" in bench.head.fault and not bench.head.ready)
    setattr(part, outage, True)
    bench.run(1.0)

    assert (bench.head.ready, bench.head.fault) == (True, None)
    assert bench.pose == pytest.approx([0.5, 0.2], abs=0.005)
    bench.run(1.0, goal=(0.0, 0.0))
    assert bench.pose == pytest.approx([0.0, 0.0], abs=0.005)
    assert bench.longest_leap < LEAP


def test_a_hobby_servos_first_pulse_is_its_centre_and_comes_after_a_warning():
    bench = Bench("maestro", heading=(0.6, 0.3), pan_pulses=(1100.0, 2100.0))

    readings = bench.run(2.5, goal=(0.5, 0.5))

    ((warned_at, warning),) = bench.warnings
    assert "jump" in warning
    assert bench.device.goals[0][0] > warned_at + 1.5
    assert bench.device.targets == [4 * 1600, 4 * 1500, 0, 0, 0, 0]
    assert not readings
    assert not bench.head.ready  # until they have had time to get there


def test_hobby_servos_that_an_earlier_run_left_holding_glide_to_their_centres():
    bench = Bench("maestro", heading=(0.6, 0.0))
    bench.device.targets[:2] = 7528, 6000

    bench.run(3.0)

    assert (bench.head.ready, bench.warnings, bench.device.targets[:2]) == (True, [], [6000, 6000])
    assert bench.longest_leap < 0.02


@pytest.mark.parametrize("kind", BUSES)
def test_a_pan_head_leaves_the_second_servo_alone(kind):
    bench = Bench(kind, heading=(0.0, 1.2), head="pan")
    bench.run(4.0)

    bench.run(1.0, goal=(0.3,))

    assert bench.pose == pytest.approx([0.3, 1.2], abs=0.005)


@pytest.mark.parametrize("kind", BUSES)
def test_through_a_pseudo_terminal_the_head_moves_and_survives_being_unplugged(kind, tmp_path):
    def until(condition, goal=None):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, head.fault
            if goal:
                head.aim(time.monotonic(), goal)
            head.cycle(time.monotonic())
            time.sleep(head.period)

    def at(goal):
        return device.goals and np.allclose(device.goals[-1][1:], goal, atol=0.002)

    with terminal(kind, tmp_path) as port:
        device, head = port.wire.device, ServoHead(ServoSettings(robot=kind, port=str(port.link)), print)
        device.targets = [6000] * 6  # spares a Maestro its wait
        until(lambda: at((0.3, -0.2)), (0.3, -0.2))
        port.unplug()
        until(lambda: head.fault and "no such device" in head.fault)
        port.plug()
        until(lambda: at((-0.1, 0.1)), (-0.1, 0.1))
        head.close()

    assert max(abs(after[1] - before[1]) for before, after in pairwise(device.goals)) < 0.3


def test_two_drivers_cannot_share_a_port(tmp_path):
    with terminal("feetech", tmp_path) as port:
        first, second = (ServoHead(ServoSettings(robot="feetech", port=str(port.link)), print) for _ in "12")
        while not first.ready:
            first.cycle(time.monotonic())

        with pytest.raises(InputError, match="another program"):
            second.connect()
        first.close()


def test_a_file_that_is_no_port_is_refused_and_left_as_it_is(tmp_path):
    (tmp_path / "notes").write_text("mine")

    with pytest.raises(InputError, match="no serial port"):
        ServoHead(ServoSettings(port=str(tmp_path / "notes")), print).connect()

    assert (tmp_path / "notes").read_text() == "mine"


def test_the_older_feetech_package_is_told_from_the_right_one(monkeypatch):
    monkeypatch.delitem(sys.modules, "cogbot.hardware.servos.feetech", raising=False)
    monkeypatch.setitem(sys.modules, "scservo_sdk", ModuleType("scservo_sdk"))  # it has no `sms_sts`

    with pytest.raises(InputError, match=r"ftservo-python-sdk.*feetech-servo-sdk"):
        ServoHead(ServoSettings(robot="feetech", port="/dev/bus"), print)


def test_the_doctor_gives_the_rule_for_a_slow_adapter_and_moves_nothing(tmp_path):
    with terminal("dynamixel", tmp_path, heading=(0.1, 0.0)) as port:
        adapter = tmp_path / port.link.resolve().name
        adapter.mkdir()
        (adapter / "latency_timer").write_text("16\n")

        findings = list(checks.examine(ServoSettings(port=str(port.link)), usb_serial=tmp_path))

    text = "\n".join(text for _, text in findings)
    assert 'ATTR{latency_timer}="1"' in text
    assert "XL430-W250" in text
    assert "pan stands at +5.7 degrees" in text
    assert not any(table[64] for table in port.wire.device.tables.values())


def test_the_doctor_says_how_to_join_the_ports_group():
    device = os.stat_result((0o20660, 0, 0, 1, 0, 20, 0, 0, 0, 0))

    assert "usermod -aG" in checks.access("/dev/ttyUSB0", device, 1000, {1000})[1]
    assert checks.access("/dev/ttyUSB0", device, 1000, {1000, 20})[0] == "ok"


@pytest.mark.parametrize("kind", BUSES)
def test_on_a_bus_pursuit_and_the_driver_share_narrower_limits_unless_told_otherwise(kind):
    processes = plan(
        "pursuit", {"robot": kind, "port": "/dev/bus", "tilt_limits": "-0.2,0.1", "target": "none"}
    )

    assert [process.node for process in processes] == ["pursuit", "servos"]
    for process in processes:
        assert np.degrees(process.parameters["pan_limits"]) == pytest.approx([-45, 45], abs=0.01)
        assert process.parameters["tilt_limits"] == (-0.2, 0.1)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"robot": "feetech"}, "needs port"),
        ({"port": "/dev/bus"}, "needs robot"),
        ({"robot": "feetech", "port": "/dev/bus", "head": "none"}, "no servos"),
        ({"robot": "feetech", "port": "/dev/bus", "tilt_id": "1"}, "both 1"),
        ({"robot": "maestro", "port": "/dev/bus", "pan_limits": "-1,1"}, "pan_pulses"),
        ({"sim_bus": "feetech", "use_sim_time": "true"}, "real time"),
    ],
)
def test_choices_that_do_not_go_together_are_refused_before_anything_starts(given, words):
    with pytest.raises(InputError, match=words):
        plan("pursuit", given)
