"""Finding Gazebo, and running a server that no other Gazebo can meet."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Protocol

from cogbot.errors import InputError
from cogbot.sim.gazebo import relay

Reading = tuple[str, float, Any]  # a topic, a stamp [s], and the plain values that relay.py lists

_INSTALLED_BY_MAKE = Path(__file__).parents[3] / ".gazebo" / "bin" / "gz"
_PR_SET_PDEATHSIG = 1


class GazeboError(Exception):
    """The server or its bridge has failed. The text is one line."""


def find_gz(given: str = "") -> Path:
    """The user's choice, else what `make gazebo` installed, else the one on PATH."""
    candidates = [os.path.expanduser(given)] if given else [str(_INSTALLED_BY_MAKE), "gz"]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return Path(found).absolute()
    if given:
        raise InputError(f"gz:={given} is not a program; give the path of Gazebo's `gz`")
    raise InputError("Gazebo is not installed; run `make gazebo`, or give gz:=PATH for its `gz` program")


class Link(Protocol):
    """A running Gazebo, and a bridge to its topics."""

    def step(self) -> None:
        """Lets the physics take its next step, if it waits to be told."""

    def receive(self, patience: float) -> list[Reading]:
        """What has come, after waiting at most `patience` [s] for something."""

    def send(self, topic: str, values: Sequence[float]) -> None:
        """An angle [rad]; or x, y, z [m/s] and a turn rate [rad/s]."""


class Server:
    """Gazebo and its bridge. They die with the thread that starts them, however it ends."""

    def __init__(self, gz: Path) -> None:
        self.gz = gz
        self._scratch = tempfile.TemporaryDirectory(prefix="cogbot-gazebo-")
        self.folder = Path(self._scratch.name)
        self.address = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"cogbot-{uuid.uuid4().hex[:12]}"}
        self._running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, words: Sequence[str], files: Sequence[int] = ()) -> None:
        """Gazebo itself, clear of the libraries of any ROS that it was not built with."""
        environment = dict(os.environ, PATH=os.pathsep.join([str(self.gz.parent), *os.get_exec_path()]))
        unwanted = ["DISPLAY"]
        if environment.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None):
            unwanted.append("LD_LIBRARY_PATH")
        if (self.gz.parents[1] / "conda-meta").is_dir():
            unwanted += ["LD_LIBRARY_PATH", "PYTHONPATH", "GZ_CONFIG_PATH", "GZ_SIM_SYSTEM_PLUGIN_PATH"]
        kept = {name: value for name, value in environment.items() if name not in unwanted}
        self.spawn("Gazebo", words, kept, files)

    def spawn(
        self, name: str, words: Sequence[str], environment: Mapping[str, str], files: Sequence[int] = ()
    ) -> None:
        environment = {**environment, **self.address}
        environment.pop("GZ_RELAY", None)  # which would carry discovery to another computer
        prctl = ctypes.CDLL(None).prctl
        with (self.folder / f"{name}.log").open("wb") as log:
            self._running[name] = subprocess.Popen(
                words,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=files,
                start_new_session=True,  # Ctrl-C is for the node, which then ends these
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL)),
            )

    def check(self) -> None:
        for name, process in self._running.items():
            if process.poll() is not None:
                raise GazeboError(f"{name} stopped with status {process.returncode}: {self.last_words(name)}")

    def last_words(self, name: str = "Gazebo") -> str:
        lines = (self.folder / f"{name}.log").read_text(errors="replace").strip().splitlines()
        return lines[-1].strip() if lines else "it said nothing"

    def close(self) -> None:
        for process in self._running.values():
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)  # they have nothing to save
            process.wait()
        self._scratch.cleanup()


class Relay:
    """Our own bridge: relay.py, at the other end of a socket. It waits for each step."""

    def __init__(self, server: Server, world: Path, channels: Mapping[str, str]) -> None:
        self._connection, theirs = Pipe()
        python = server.gz.with_name("python3")
        with theirs:
            words = [
                str(python) if python.exists() else "python3",
                relay.__file__,
                str(world),
                str(theirs.fileno()),
            ]
            server.start(words, [theirs.fileno()])
        self._write(dict(channels))

    def step(self) -> None:
        self._write((relay.STEP, ()))

    def receive(self, patience: float) -> list[Reading]:
        readings: list[Reading] = []
        with contextlib.suppress(EOFError, OSError):  # `Server.check` tells why
            while self._connection.poll(0.0 if readings else patience):
                readings.append(self._connection.recv())
        return readings

    def send(self, topic: str, values: Sequence[float]) -> None:
        self._write((topic, [float(value) for value in values]))

    def _write(self, message: object) -> None:
        with contextlib.suppress(OSError):
            self._connection.send(message)
