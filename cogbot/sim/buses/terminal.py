"""A `Wire` behind a pseudo-terminal, in real time, for a driver that opens it as it would any port."""

import contextlib
import os
import select
import termios
import threading
import tty
from collections.abc import Callable
from pathlib import Path

from cogbot.errors import InputError
from cogbot.sim.buses.wire import Wire

_BAUDS = {
    getattr(termios, name): int(name[1:]) for name in dir(termios) if name[0] == "B" and name[1:].isdigit()
}
_LONGEST_SLEEP = 0.01  # [s]


class Terminal:
    """`link` leads to it while it is plugged in, as a link in /dev/serial/by-id does."""

    def __init__(self, wire: Wire, link: Path, clock: Callable[[], float]) -> None:
        self.wire, self.link = wire, link
        self._clock = clock
        self._thread: threading.Thread | None = None
        self._unplugged = threading.Event()
        self.plug()

    def plug(self) -> None:
        ends = os.openpty()
        tty.setraw(ends[1])
        os.set_blocking(ends[0], False)
        try:
            self.link.symlink_to(os.ttyname(ends[1]))
        except OSError as error:
            raise InputError(f"cannot put an emulated port at {self.link}: {error.strerror}") from error
        self._unplugged.clear()
        self._thread = threading.Thread(target=self._serve, args=ends, daemon=True)
        self._thread.start()

    def unplug(self) -> None:
        if self._thread is not None:
            self.link.unlink()
            self._unplugged.set()
            self._thread.join()
            self._thread = None

    def _serve(self, ours: int, theirs: int) -> None:
        replies = self.wire.replies
        replies.clear()
        while not self._unplugged.is_set():
            sleep = min(_LONGEST_SLEEP, replies[0][0] - self._clock()) if replies else _LONGEST_SLEEP
            if select.select([ours], [], [], max(0.0, sleep))[0]:
                self.wire.send(self._clock(), os.read(ours, 4096), _BAUDS.get(termios.tcgetattr(theirs)[5]))
            self.wire.device.run_until(self._clock())
            while replies and replies[0][0] <= self._clock():
                with contextlib.suppress(BlockingIOError):  # nobody reads
                    os.write(ours, replies.popleft()[1])
        os.close(ours)
        os.close(theirs)
