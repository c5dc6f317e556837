"""What all the plots share."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray

from cogbot.files.atomic import atomic_path
from cogbot.geometry.arrays import Floats

BLUE, INK, PALE = "#0b74de", "#1d2430", "#c5cad3"
MOST_POINTS = 4000  # on a line; drawing takes time and memory for each


def outline(values: Floats) -> NDArray[np.intp]:
    """The indices of few enough values to draw, with every peak and trough that a picture could show."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    width = -(-2 * len(values) // MOST_POINTS)
    stretches = np.pad(values, (0, -len(values) % width), "edge").reshape(-1, width)
    extremes = [stretches.argmin(axis=1), stretches.argmax(axis=1)]
    return np.unique(extremes + width * np.arange(len(stretches)))


def add_axes(figure: Figure, place: tuple[float, float, float, float], label: str = "") -> Axes:
    axes = figure.add_axes(place)
    for side, spine in axes.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=PALE)
    axes.tick_params(color=PALE, labelcolor=INK, labelsize=9)
    axes.set_title(label, loc="left", fontsize=10, color=INK, fontweight="bold", pad=5)
    return axes


def save(figure: Figure, path: Path) -> None:
    with atomic_path(path) as scratch:
        FigureCanvasAgg(figure).print_png(scratch, pil_kwargs={"compress_level": 3})
