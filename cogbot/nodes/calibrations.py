"""One robot's calibration, between runs."""

from pathlib import Path

from cogbot.errors import InputError
from cogbot.files.state import DamagedStateError, set_aside
from cogbot.gaze import Calibration


class CalibrationFile:
    """Never stops a run, as the head can always be measured again. `trouble` says what went wrong."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "calibration.json"
        self.trouble: str | None = None
        self._replaceable = True

    def load(self) -> Calibration | None:
        try:
            try:
                return Calibration.load(self.path) if self.path.exists() else None
            except DamagedStateError as error:
                self.trouble = f"{error}; it is now {set_aside(self.path).name}"
        except (InputError, OSError) as error:  # unreadable, or from a later release
            self.trouble, self._replaceable = f"{error}; the file is left as it is", False
        return None

    def save(self, calibration: Calibration) -> bool:
        if not self._replaceable:
            return False
        try:
            calibration.save(self.path)
        except (InputError, OSError) as error:
            self.trouble = f"the calibration is not kept: {error}"
            return False
        return True
