"""A state file that a running robot can do without."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from cogbot.errors import InputError
from cogbot.files.state import DamagedStateError, State, set_aside


class KeptFile:
    """Never stops a run, and never overwrites what it could not read. `trouble` says what went wrong."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.trouble: str | None = None
        self._replaceable = True

    def load(self, read: Callable[[Path], State]) -> State | None:
        try:
            return read(self.path) if self.path.exists() else None
        except (InputError, OSError) as error:  # damaged, unreadable, or from a later release
            self.trouble, self._replaceable = f"{error}; the file is left as it is", False
            if isinstance(error, DamagedStateError):
                with contextlib.suppress(OSError):  # a read-only folder
                    self.trouble, self._replaceable = f"{error}; it is now {set_aside(self.path).name}", True
        return None

    def save(self, write: Callable[[Path], None]) -> bool:
        if not self._replaceable:
            return False
        try:
            write(self.path)
        except (ValueError, OSError) as error:  # an InputError, or a number that is not finite
            self.trouble = f"{self.path.name} is not kept: {error}"
            return False
        return True
