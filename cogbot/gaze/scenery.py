"""How the background slides across the image, which shows how the camera turned."""

import math
import statistics

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.patch import Pixels, shrunken

_LEAST_TEXTURE = 3e-4  # OpenCV's smallest eigenvalue; a blank wall's blurred noise stays under it
_LEAST_POINTS = 5


class Scenery:
    """Optical flow from frame to frame, on a grid over a shrunken image, so its cost is fixed."""

    def __init__(self, image_size: tuple[int, int], width: int, columns: int) -> None:
        self.scale = max(1.0, max(image_size) / width)  # image pixels for each shrunken one
        across, down = (max(2, round(side / self.scale)) for side in image_size)
        self._size = across, down
        spacing = max(self._size) / columns
        axes = (np.linspace(0.1, 0.9, max(2, round(side / spacing))) * side for side in self._size)
        self._grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2).astype(np.float32)
        self._window = (2 * round(0.35 * spacing + 1) + 1,) * 2
        self._previous: Image | None = None
        self._enlargement = np.divide(image_size, self._size)
        self.pixels: Floats = self._grid.astype(float) * self._enlargement  # the grid, in the full image

    def flow(self, image: Image) -> Floats:
        """(points, 2) [px] since the last call; NaN where there is nothing to follow."""
        small: Pixels = shrunken(image, self._size)
        if small.ndim == 3:
            small = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        # Even out the exposure, but do not turn a dark frame's noise into texture.
        small = cv2.convertScaleAbs(small, alpha=100 / max(40.0, cv2.mean(small)[0]))
        current = np.asarray(cv2.GaussianBlur(small, (5, 5), 1.0), np.uint8)
        previous, self._previous = current if self._previous is None else self._previous, current
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            previous,
            current,
            self._grid,
            self._grid.copy(),
            winSize=self._window,
            maxLevel=3,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.01),
            minEigThreshold=_LEAST_TEXTURE,
        )
        flow = (moved - self._grid) * self._enlargement
        flow[found.ravel() == 0] = np.nan
        return flow


def is_textured(flow: Floats) -> bool:
    return bool(np.isfinite(flow[:, 0]).sum() >= _LEAST_POINTS)


def agreed_slide(flow: Floats, tolerance: float) -> tuple[float, float] | None:
    """[px], the median flow; None if it scatters, as when a slide is too long to be followed."""
    found = [point for point in flow.tolist() if math.isfinite(point[0])]  # too few to be worth NumPy's calls
    if len(found) < _LEAST_POINTS:
        return None
    right, down = map(statistics.median, zip(*found, strict=True))
    reach = tolerance + 0.25 * math.hypot(right, down)
    agreeing = sum(math.dist(point, (right, down)) < reach for point in found)
    return (right, down) if agreeing >= 0.6 * len(found) else None


def central_slides(places: Floats, flows: Floats, expected: Floats | None, noise: float) -> Floats:
    """(frames, 2): how far the background slid at the image's middle, ignoring what moves by itself.

    `places` is the grid about that middle, `flows` is (frames, points, 2), and `noise` is a flow's [px].
    A turn that slides the middle by s slides the place p by s + a p (p.s) + b |p|^2 s, plus a roll;
    a and b belong to the lens, whatever its distortion. With an `expected` slide for each frame, the
    background need not be the largest thing in view.
    """
    slides = np.nanmedian(flows, axis=1) if expected is None else expected
    found, flows = np.isfinite(flows[..., 0]), np.nan_to_num(flows)
    middles = (places + flows / 2) / np.abs(places).max()
    outer = middles[..., :, None] * middles[..., None, :]
    radial = (middles**2).sum(axis=-1)[..., None, None] * np.eye(2)
    rolled = middles[..., ::-1, None] * np.array([[-1.0], [1.0]])
    turns, shape = np.column_stack([slides, np.zeros(len(slides))]), np.zeros(2)
    for tolerance in (0.3, 0.2, 0.1, 0.1, 0.05, 0.05):  # as a share of the slide
        design = np.concatenate([np.eye(2) + shape[0] * outer + shape[1] * radial, rolled], axis=-1)
        misses = flows - (design @ turns[:, None, :, None])[..., 0]
        scale = noise + tolerance * np.linalg.norm(turns[:, :2], axis=1, keepdims=True)
        weights = (found / (1 + (misses**2).sum(axis=-1) / scale**2) ** 2)[..., None]
        # Solve for the lens with each frame's turn projected out, and then for the turns.
        bends = np.concatenate([part @ turns[:, None, :2, None] for part in (outer, radial)], axis=-1)
        columns = np.concatenate([design, bends, misses[..., None]], axis=-1).reshape(len(flows), -1, 6)
        normal = columns.transpose(0, 2, 1) @ (columns * np.repeat(weights, 2, axis=1))
        solved = np.linalg.solve(normal[:, :3, :3] + 1e-6 * np.eye(3), normal[:, :3, 3:])
        reduced = (normal[:, 3:5, 3:] - normal[:, 3:5, :3] @ solved).sum(axis=0)
        change = np.linalg.solve(reduced[:, :2] + noise**2 * np.eye(2), reduced[:, 2])
        shape += change
        turns += solved[:, :, 2] - solved[:, :, :2] @ change
    return turns[:, :2]
