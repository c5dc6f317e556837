"""What `cogbot doctor` asks of a servo bus. It only reads."""

import grp
import math
import os
import stat
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cogbot.errors import InputError
from cogbot.hardware.servos.bus import Bus
from cogbot.hardware.servos.head import bus_class, stray_joint
from cogbot.hardware.servos.line import PORT_ERRORS, open_line
from cogbot.settings.hardware import ServoSettings

Finding = tuple[str, str]  # "ok", "warn" or "FAIL", and the text
UDEV_RULE = 'ACTION=="add", SUBSYSTEM=="usb-serial", DRIVERS=="ftdi_sio", ATTR{latency_timer}="1"'
_READS = 25


def examine(
    settings: ServoSettings, usb_serial: Path = Path("/sys/bus/usb-serial/devices")
) -> Iterator[Finding]:
    device = Path(settings.port).resolve()
    if device.is_char_device():
        yield access(settings.port, device.stat(), os.geteuid(), {os.getegid(), *os.getgroups()})
    timer = usb_serial / device.name / "latency_timer"
    if timer.exists() and (latency := int(timer.read_text())) > 2:
        yield (
            "warn",
            f"the adapter holds each reply for up to {latency} ms. Put this line in "
            f"/etc/udev/rules.d/99-cogbot.rules, and plug the adapter in again: {UDEV_RULE}",
        )
    if device.name.startswith(("ttyUSB", "ttyACM")) and not Path(settings.port).is_symlink():
        yield "warn", f"{settings.port} may come back under another name; use its link in /dev/serial/by-id"
    try:
        kind = bus_class(settings.bus)
        with closing(open_line(settings.port, settings.baud_rate)) as line:
            yield from _servos(kind(line, settings))
    except InputError as error:
        yield "FAIL", str(error)
    except PORT_ERRORS as error:
        yield "FAIL", f"{settings.port} failed while it was being read: {error}"


def access(port: str, device: os.stat_result, user: int, groups: set[int]) -> Finding:
    """Whether `user`, in the `groups` of this login, may use the device."""
    names = {group.gr_gid: group.gr_name for group in grp.getgrall()}
    group = names.get(device.st_gid, str(device.st_gid))
    by_group = bool(device.st_mode & stat.S_IWGRP)
    if user in (0, device.st_uid) or device.st_mode & stat.S_IWOTH or (by_group and device.st_gid in groups):
        return "ok", f"you may use {port}"
    if not by_group:
        return "warn", f"only its owner may use {port}; give it to the group dialout with a udev rule"
    return "warn", f"you are not in {port}'s group; run `sudo usermod -aG {group} $USER`, and log in again"


def _servos(bus: Bus) -> Iterator[Finding]:
    for joint in bus.inspect():
        yield "ok", joint
    began = time.monotonic()
    readings = [angles for _ in range(_READS) if (angles := bus.read()) is not None]
    if len(readings) < _READS:
        verdict = "warn" if len(readings) > 0.8 * _READS else "FAIL"
        yield verdict, f"{_READS - len(readings)} of {_READS} reads failed; check the cables and the supply"
    else:
        yield "ok", f"a read takes {1e3 * (time.monotonic() - began) / _READS:.1f} ms"
    if not readings:
        return
    if not bus.has_encoders:
        if any(map(math.isnan, readings[-1])):
            yield "warn", "the servos get no pulses yet; the first will make them jump to their centres"
        return
    pairs = zip(bus.settings.axes, readings[-1], strict=True)
    yield "ok", ", ".join(f"{axis} stands at {math.degrees(angle):+.1f} degrees" for axis, angle in pairs)
    if stray := stray_joint(bus.settings, readings[-1]):
        yield "FAIL", stray
