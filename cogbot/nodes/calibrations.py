"""One robot's calibration, between runs."""

from pathlib import Path

from cogbot.files.kept import KeptFile


def calibration_file(folder: Path) -> KeptFile:
    return KeptFile(folder / "calibration.json")
