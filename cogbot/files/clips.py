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


def _read_boxes(path: Path) -> NDArray[np.float64]:
    try:
        lines = read_bytes(path).decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: save it as UTF-8 text") from error
    rows: list[list[float]] = []
    for number, line in enumerate(lines, 1):
        # Beside semicolons or tabs, a comma is a decimal mark.
        fields = re.findall(r'[^\s,;"]+', line.replace(",", ".") if re.search(r"\d[;\t]-?\d", line) else line)
        if not fields or line.startswith("#"):
            continue
        try:
            x, y, w, h = map(float, fields)
        except ValueError:
            if rows or not re.search(r"[^\W\d_]", line):
                raise InputError(f"{path}, line {number}: expected four numbers, x,y,w,h") from None
            order = "".join(fields).lower()
            if sorted(order) == sorted("xywh") and order != "xywh":
                raise InputError(f"{path}, line {number}: put the columns in the order x,y,w,h") from None
            continue  # a title
        rows.append([x, y, w, h])
    boxes = np.array(rows).reshape(-1, 4)
    boxes[~(np.isfinite(boxes).all(axis=1) & (boxes[:, 2:] > 0).all(axis=1))] = np.nan
    if not rows or np.isnan(boxes[0, 0]):
        raise InputError(f"{path} must start with the target's box, x,y,w,h")
    return boxes
