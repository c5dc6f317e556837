"""Starting `cogbot run` where it can reach no real robot, and watching its processes."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from unittest import mock

from cogbot.nodes.runner import python_environment

_DOMAINS = range(101, 20, -1)  # up to 101, DDS keeps clear of Linux's ephemeral ports
_WAYS_OUT = ["ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI"]
_WAYS_OUT += ["FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"]


@contextlib.contextmanager
def private_domain() -> Iterator[Path]:
    """Sets the environment to an unused ROS domain on loopback. Yields a scratch folder for state."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ), _free_domain() as domain:
        for name in _WAYS_OUT:
            os.environ.pop(name, None)
        os.environ.update(ROS_DOMAIN_ID=str(domain), XDG_STATE_HOME=folder, ROS_LOG_DIR=folder)
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        yield Path(folder)


@contextlib.contextmanager
def _free_domain() -> Iterator[int]:
    for domain in _DOMAINS:
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0cogbot-domain-{domain}")
                with socket.socket(type=socket.SOCK_DGRAM) as probe:
                    probe.bind(("127.0.0.1", 7410 + 250 * domain))  # a domain's first participant holds this
            except OSError:
                continue
            yield domain
            return
    raise RuntimeError("every ROS domain is in use")


class Command:
    """`cogbot WORDS...` in a process group of its own, which ends with the `with` block."""

    def __init__(self, *words: str, module: str = "cogbot", cores: Collection[int] = ()) -> None:
        self._logs = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115 - closed on exit
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", module, *words],
            env=python_environment(),
            stdout=self._logs[0],
            stderr=self._logs[1],
            start_new_session=True,
            preexec_fn=(lambda: os.sched_setaffinity(0, cores)) if cores else None,
        )

    def __enter__(self) -> "Command":
        return self

    def __exit__(self, *_: object) -> None:
        for number in (signal.SIGCONT, signal.SIGINT):
            self.signal_all(number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.signal_all(signal.SIGKILL)
        self.process.wait()
        for log in self._logs:
            log.close()

    @property
    def stdout(self) -> str:
        return os.pread(self._logs[0].fileno(), 1 << 20, 0).decode()

    @property
    def stderr(self) -> str:
        return os.pread(self._logs[1].fileno(), 1 << 20, 0).decode()

    @property
    def ended(self) -> bool:
        return self.process.poll() is not None

    def signal_all(self, number: int) -> None:
        """As a terminal does."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def nodes(self) -> dict[str, int]:
        """The process id of each node that is alive, by name."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.getpgid(int(folder.name)) == self.process.pid:
                    words = (folder / "cmdline").read_text().split("\0")
                    if words[2:4] == ["cogbot", "node"]:
                        found[words[4]] = int(folder.name)
        return found

    def cpu_time(self) -> float:
        """[s], of all its processes so far."""
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self._pids())
        return sum(int(fields[11]) + int(fields[12]) for fields in stats) / os.sysconf("SC_CLK_TCK")

    def memory(self, measure: str) -> float:
        """[bytes]. "Rss" counts a shared library in each process that has it, and "Pss" shares it out."""
        rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in self._pids())
        return sum(1024 * int(rollup.partition(f"\n{measure}:")[2].split()[0]) for rollup in rollups)

    def _pids(self) -> set[int]:
        return {self.process.pid, *self.nodes().values()}
