"""Footage with ground truth, laid out as tracking benchmarks ship it."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cogbot.errors import InputError
from cogbot.files.reading import read_bytes
from cogbot.files.video import VIDEO_SUFFIXES, image_files, visible_files

_TRUTH_NAMES = ("groundtruth.txt", "groundtruth_rect.txt", "groundtruth.csv")
_NAMES = {"left": "x", "top": "y", "width": "w", "height": "h"}
_CORNERS = {"x2", "xmax", "x_max", "right"}


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    video: Path  # a file, or a folder of images
    boxes: NDArray[np.float64]  # [px], one x, y, w, h a frame; NaN where the target is not in view


def find_clips(folder: Path) -> list[Clip]:
    """The clip in `folder`, or those in the folders just below it, by name."""
    places = [folder] if _truth_file(folder) else [path for path in visible_files(folder) if path.is_dir()]
    clips = [
        Clip(place.resolve().name, _video(place), _read_boxes(truth))
        for place in places
        if (truth := _truth_file(place))
    ]
    if not clips:
        raise InputError(f"{folder} holds no clips; each is a folder with a video and groundtruth.txt")
    return clips


def _truth_file(folder: Path) -> Path | None:
    return next((path for path in visible_files(folder) if path.name.lower() in _TRUTH_NAMES), None)


def _video(folder: Path) -> Path:
    entries = visible_files(folder)
    found = [path for path in entries if path.suffix.lower() in VIDEO_SUFFIXES]
    found = [path for path in found if path.stem.lower() == "video"] or found
    found = found or [path for path in (folder, *entries) if path.is_dir() and image_files(path)]
    if len(found) != 1:
        raise InputError(f"{folder} must hold one video or one set of images, and has {len(found)}")
    return found[0]


def _is_title(fields: list[str]) -> bool:
    """A first box with one bad cell must not pass for a title, which would shift every box by a frame."""
    numbers = sum(bool(re.fullmatch(r"[-+.\d]+|nan|inf", field.lower())) for field in fields)
    return numbers < min(3, len(fields))


def _read_boxes(path: Path) -> NDArray[np.float64]:
    try:
        lines = read_bytes(path).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: save it as UTF-8 text") from error
    rows: list[list[float]] = []
    columns, width, gap = [0, 1, 2, 3], 4, None
    for number, line in enumerate(lines, 1):
        # Beside semicolons or tabs, a comma is a decimal mark.
        fields = re.findall(r'[^\s,;"]+', line.replace(",", ".") if re.search(r"\d[;\t]-?\d", line) else line)
        if not fields and rows and re.search("[,;]", line):
            gap = gap or number  # a spreadsheet's blank row, or pandas's row of NaN
        if not fields or line.startswith("#"):
            continue
        if gap:
            raise InputError(f"{path}, line {gap} is empty; delete it, or write 0,0,0,0 for a hidden target")
        if not rows and _is_title(fields):
            names = [_NAMES.get(field.lower(), field.lower()) for field in fields]
            if set(names) >= set("xywh"):
                columns, width = [names.index(name) for name in "xywh"], len(names)
            elif _CORNERS.intersection(names):
                raise InputError(f"{path}, line {number}: give each box as x,y,w,h, and not by two corners")
            continue
        try:
            if len(fields) != width:
                raise ValueError
            rows.append([float(fields[column]) for column in columns])
        except ValueError:
            wanted = "four numbers, x,y,w,h" if width == 4 else f"{width} columns, with numbers in x,y,w,h"
            raise InputError(f"{path}, line {number}: expected {wanted}; got {line[:60]!r}") from None
    boxes = np.array(rows).reshape(-1, 4)
    boxes[~(np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1))] = np.nan
    if not rows or np.isnan(boxes[0, 0]):
        raise InputError(f"{path} must start with the target's box, x,y,w,h")
    return boxes
