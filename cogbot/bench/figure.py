"""What a benchmark is given, and what it returns."""

from dataclasses import dataclass
from pathlib import Path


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
