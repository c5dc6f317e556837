"""Takes the target of any film out of sight for a while."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from cogbot.bench.tracking.films import Film, Shot
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.sim import textures

START = 1.5  # [s]
_RAMP = 0.3  # [s] that a board or the camera takes to move
_AFTERMATH = 1.5  # [s] that the film runs on
_BOARD = 1.5  # target sizes across

# Each is given a shot, its box, how far the hiding has gone (0 to 1), and scenery as large as the image.
Way = Callable[[Shot, Box, float, Image], Shot]


def _lens_covered(shot: Shot, box: Box, progress: float, scenery: Image) -> Shot:
    if progress < 0.5:
        return shot
    noise = np.random.default_rng(round(1000 * shot.time)).integers(8, 16, shot.image.shape, np.uint8)
    return shot._replace(image=noise, cover=1.0)


def _behind_a_board(shot: Shot, box: Box, progress: float, scenery: Image) -> Shot:
    x, y = box.centre
    board = Box.around((x + (1 - progress) * box.w * (1 + _BOARD) / 2, y), (_BOARD * box.w, _BOARD * box.h))
    image = shot.image.copy()
    covered = image[max(0, int(board.y)) :, max(0, int(board.x)) :][: int(board.h), : int(board.w)]
    covered[:] = scenery[: covered.shape[0], : covered.shape[1]]
    return shot._replace(image=image, cover=float(np.clip((box.x + box.w - board.x) / box.w, 0, 1)))


def _out_of_frame(shot: Shot, box: Box, progress: float, scenery: Image) -> Shot:
    shift = int(np.clip(progress * (box.x + 1.3 * box.w), 0, shot.image.shape[1]))
    image = np.hstack([shot.image[:, shift:], scenery[:, :shift]])
    moved = box._replace(x=box.x - shift)
    return Shot(shot.time, image, moved, float(np.clip(-moved.x / box.w, 0, 1)))


WAYS: dict[str, Way] = {"covered": _lens_covered, "board": _behind_a_board, "out": _out_of_frame}


def hidden(film: Film, way: Way, duration: float, seed: int) -> Iterator[Shot]:
    """The target is wholly out of sight for about `duration` [s]."""
    clutter = textures.clutter(seed, 512, 900)
    end = START + duration + _RAMP
    for shot in film():
        if shot.time > end + _AFTERMATH:
            return
        progress = min(1.0, (shot.time - START) / _RAMP, (end - shot.time) / _RAMP)
        if progress <= 0 or shot.box is None:
            yield shot
        else:
            scenery = np.asarray(cv2.resize(clutter, shot.image.shape[1::-1]), np.uint8)
            yield way(shot, shot.box, progress, scenery)
