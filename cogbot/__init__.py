"""Predictive look, follow, flee and intercept for camera robots."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cogbot.forecast import Forecaster
    from cogbot.gaze import Gaze
    from cogbot.vision import Tracker

__all__ = ["Forecaster", "Gaze", "Tracker"]

# Loaded on first use: launch files import this package under a Python that may lack numba.
_HOMES = {"Forecaster": "cogbot.forecast", "Gaze": "cogbot.gaze", "Tracker": "cogbot.vision"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
