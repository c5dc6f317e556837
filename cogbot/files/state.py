"""What cogbot has measured or learned, as JSON with a format version."""

import itertools
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from cogbot.errors import InputError
from cogbot.files.atomic import atomic_path

State = TypeVar("State")


class DamagedStateError(InputError):
    """The file does not hold what was saved in it."""


def save_state(path: Path, version: int, fields: dict[str, Any]) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps({"format_version": version, **fields}, indent=1, allow_nan=False))


def load_state(path: Path, version: int, build: Callable[[dict[str, Any]], State]) -> State:
    """`build` turns the fields into the state, and may trust their types: if it fails, they are damaged."""
    try:
        fields = dict(json.loads(path.read_bytes(), parse_float=_finite, parse_constant=_finite))
        found = int(fields.pop("format_version"))
        if found <= version:
            return build(fields)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise DamagedStateError(f"{path} is damaged: it lacks {error}") from error
    except (TypeError, ValueError, OverflowError, AttributeError, IndexError) as error:
        raise DamagedStateError(f"{path} is damaged: {error}") from error
    raise InputError(f"{path} has format version {found}, and this cogbot reads {version}; upgrade cogbot")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"it holds the number {text}")
    return number


def set_aside(path: Path) -> Path:
    """Renames a file that must not be overwritten, and returns its new path."""
    names = (path.with_name(f"{path.name}.aside-{number}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))
