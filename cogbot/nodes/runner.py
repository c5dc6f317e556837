"""Runs a graph's processes without `ros2 launch`, and ends them together.

A node hears SIGTERM when the run has come to its end, and SIGINT when it is cut short. Both stop the robot
at once; only the first leaves the report time to run its baselines.
"""

import ctypes
import importlib.util
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from cogbot.errors import InputError
from cogbot.nodes.plan import Process

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE = 1.8  # [s] from an interrupt to SIGKILL
_REPORT_GRACE = 20.0  # [s] more for the report, which moves nothing and would be lost on a busy computer
_PR_SET_PDEATHSIG = 1


def require_rclpy() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise InputError(f"{sys.executable} has no rclpy; source ROS 2, or install cogbot's `ros` extra")


def python_environment() -> dict[str, str]:
    """For a child that must import this very cogbot, wherever it starts."""
    path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, path))}


def run_graph(processes: Sequence[Process]) -> int:
    """Returns the status of the first node to fail, or 0."""
    require_rclpy()
    watched = {*STOP_SIGNALS, signal.SIGCHLD}
    # Children inherit the mask, so an early Ctrl-C waits for their handlers and prints no traceback.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, watched)
    running = {process.node: start_node(process) for process in processes}
    status, deadline, ending, spared = 0, None, False, False
    while running:
        heard: signal.struct_siginfo | None
        if deadline is None:
            heard = signal.sigwaitinfo(watched)
        else:
            heard = signal.sigtimedwait(watched, max(0.0, deadline - time.monotonic()))
        for node, child in list(running.items()):
            if heard is None and (node != "report" or spared):
                child.kill()
                child.wait()
            if child.poll() is not None:
                del running[node]
                if child.returncode < 0:
                    print(f"cogbot: the {node} node was ended by signal {-child.returncode}", file=sys.stderr)
                status = status or (child.returncode if child.returncode >= 0 else 1)
        if heard is None:
            deadline, spared = time.monotonic() + _REPORT_GRACE, True
        interrupted = heard is not None and heard.si_signo != signal.SIGCHLD
        if deadline is None and (interrupted or status):
            deadline = time.monotonic() + _GRACE
            for child in running.values():
                child.send_signal(signal.SIGINT)
        elif deadline is None and not ending and len(running) < len(processes):
            ending = True
            for child in running.values():
                child.terminate()
    while signal.sigtimedwait(watched, 0):
        pass
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return status


def start_node(process: Process) -> subprocess.Popen[bytes]:
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        [sys.executable, "-m", "cogbot", "node", process.node, "--ros-args", *process.ros_arguments],
        # Logs go to stdout, which leaves stderr to the one line that names a failure.
        env={"RCUTILS_LOGGING_USE_STDOUT": "1", "RCUTILS_LOGGING_BUFFERED_STREAM": "0"}
        | python_environment(),
        stdin=subprocess.DEVNULL,
        # If this process is killed, its nodes must not drive on alone.
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGINT)),
    )
