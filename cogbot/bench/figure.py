"""What a benchmark is given, and what it returns."""

import sys
from dataclasses import dataclass
from pathlib import Path

TARGET = "the target"  # the peer of a figure that has a bound to meet, and no rival


@dataclass(frozen=True)
class Data:
    """The user's own recordings. A suite runs on its built-in inputs where these are None."""

    clips: Path | None = None  # a folder a clip, each with a video and groundtruth.txt
    tracks: Path | None = None  # CSV files


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    cogbot: float
    peer: float
    peer_name: str


def leave_out(rows: str, reason: object) -> None:
    print(f"cogbot: left out {rows}: {reason}", file=sys.stderr)
