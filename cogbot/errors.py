"""The error that users can fix."""

import difflib
from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and, where it can, what would work."""


def unknown(what: str, name: object, known: Iterable[str], listed_by: str = "") -> InputError:
    """For a wrong name. It offers a near miss, or else the command `listed_by`, or else every name."""
    names = sorted(known)
    near = difflib.get_close_matches(str(name).lower(), names, 1, cutoff=0.7)
    advice = f"see `{listed_by}`" if listed_by else f"choose from {', '.join(names)}"
    return InputError(f"unknown {what}: {name!r}; {f'did you mean {near[0]!r}?' if near else advice}")


def as_number(what: str, given: Any) -> float:
    """A caller's number, which may still be NaN or infinite."""
    try:
        return float(given)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} is a number; got {type(given).__name__}") from None
