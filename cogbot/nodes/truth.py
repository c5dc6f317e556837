"""How the simulator's truth reaches the report: in a file, when the run is over, and never on a topic."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from cogbot.files.atomic import atomic_path
from cogbot.sim.record import Record, Trace

_TRACES = ("gaze", "target", "base", "quarry")
_PATIENCE = 1.0  # [s] for the simulator to write it


class TruthFile:
    def __init__(self, report: str) -> None:
        self._path = Path(report).expanduser() / ".truth.npz"

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def write(self, record: Record) -> None:
        traces = {name: getattr(record, name) for name in _TRACES}
        with atomic_path(self._path) as scratch:
            rows: dict[str, Any] = {
                name: np.column_stack([trace.times, trace.values]) for name, trace in traces.items()
            }
            np.savez(scratch, **rows)

    def take_into(self, record: Record, until: float) -> None:
        """Leaves the record as it is if the simulator has died."""
        deadline = time.monotonic() + _PATIENCE
        while not self._path.exists():
            if time.monotonic() > deadline:
                return
            time.sleep(0.01)
        with np.load(self._path) as saved:
            for name in _TRACES:
                rows = saved[name][saved[name][:, 0] <= until]
                setattr(record, name, Trace(rows[:, 0], rows[:, 1:]))
        self.discard()
