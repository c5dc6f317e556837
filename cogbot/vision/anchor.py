"""Sub-pixel alignment with the first sight of the target, which cannot drift."""

import math

import cv2
import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.patch import Pose, Singles, cut, inverse

_LARGEST = 32  # [px], the template's mean side
_RIM = 3  # [px] cut beyond the template, for smoothing and gradients
_STEPS = 5
_DAMPING = 0.002  # on changes of shape, but not of place
_RIDGE = 1e-3
_GIVE_UP = 0.6, 0.75, 0.85  # the correlation before the first step, the second and the rest
_SMOOTH = 0.8  # [px]
_UNREST = 3.0  # times the typical squared miss, at which a pixel counts half
_F = np.float32


class Anchor:
    """Lucas-Kanade alignment (inverse compositional, affine) that allows for brightness, contrast and blur.

    A box holds some background, which changes as the target moves. Each pixel is therefore weighted by
    how well it has kept to the template so far, and by how well it does now.
    """

    def __init__(self, image: Image, pose: Pose) -> None:
        shrink = min(1.0, _LARGEST / math.sqrt(pose.size.prod()))
        self._size: Floats = np.clip(np.round(pose.size * shrink), 12, 2 * _LARGEST)
        self._patch_size = (int(self._size[0]) + 2 * _RIM, int(self._size[1]) + 2 * _RIM)
        patch = self._cut(image, pose)
        down, across = np.gradient(patch, axis=(0, 1))
        blurs = [*np.gradient(across, axis=(0, 1)), np.gradient(down, axis=0)]
        x, y = (grid.ravel() for grid in np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in self._size)))
        across, down = _planes(across) * self._size[0], _planes(down) * self._size[1]
        self._template = _planes(patch) - _planes(patch).mean(axis=1, keepdims=True)
        self._floor = 0.005 * float(self._template.var()) + 1.0  # a squared miss too small to mind
        motions = [across * x, across * y, across, down * x, down * y, down]
        changes = [self._template, np.ones_like(across), *map(_planes, blurs)]
        self._basis = np.array(motions + changes, _F).reshape(len(motions + changes), -1)
        self._middle = np.clip(1.5 * (1 - 4 * x**2 - 4 * y**2), 0.02, 1).astype(_F)
        self._places = np.array([x, y])
        self._middle *= self._inside(image, pose)
        self._trust = _unit(self._middle)
        self._warp = np.eye(2)  # the turn and shear that a box does not show
        self._unrest = np.zeros_like(self._middle)  # each pixel's running squared miss
        self._miss, self._error = np.zeros_like(self._middle), np.empty_like(self._template)
        self._normal, self._pull = np.empty((len(self._basis),) * 2), np.empty((len(self._basis), 1))

    def align(self, image: Image, pose: Pose) -> tuple[Pose, float]:
        """The best pose near `pose`, and the correlation with the template there."""
        pose = Pose(pose.centre, pose.axes @ self._warp)
        trust = self._trust if pose.share_in(image) > 0.98 else _unit(self._trust * self._inside(image, pose))
        (width, height), match = self._size.tolist(), 0.0
        for step in range(_STEPS):
            match = _compare(self._cut(image, pose), self._template, trust, self._error, self._miss)
            if match < _GIVE_UP[min(step, 2)]:
                break
            _set_up(self._basis, trust, self._error, self._miss, self._floor, self._normal, self._pull)
            change = cv2.solve(self._normal, self._pull, flags=cv2.DECOMP_CHOLESKY)[1][:6].reshape(2, 3)
            first, second = change.tolist()
            if max(map(abs, first + second)) > 0.25:
                return pose, 0.0
            moves = pose.axes @ change
            pose = Pose(pose.centre - moves[:, 2], pose.axes - moves[:, :2])
            if math.hypot(first[2] * width, second[2] * height) < (0.05 if match > 0.97 else 0.2):
                break
        return pose, match

    def learn(self) -> None:
        """Takes the last alignment to have been on the target."""
        self._unrest += 0.05 * (self._miss - self._unrest)
        typical = float(self._trust @ np.sqrt(self._unrest)) ** 2 + self._floor
        self._trust = _unit(self._middle / (1 + (self._unrest / (_UNREST * typical)) ** 2))

    def keep(self, pose: Pose, aligned: Pose) -> None:
        """Starts later alignments with the same difference in axes."""
        self._warp = inverse(pose.axes) @ aligned.axes

    def _inside(self, image: Image, pose: Pose) -> np.ndarray:
        x, y = pose.centre[:, None] + pose.axes @ self._places
        return (x > 1) & (y > 1) & (x < image.shape[1] - 1) & (y < image.shape[0] - 1)

    def _cut(self, image: Image, pose: Pose) -> Singles:
        return cv2.GaussianBlur(cut(image, pose, self._size, self._patch_size).astype(_F), (5, 5), _SMOOTH)


def _unit(weights: Singles) -> Singles:
    return weights / _F(weights.sum() + 1e-12)


def _planes(patch: Singles) -> Singles:
    """(3, pixels), without the rim."""
    return np.ascontiguousarray(patch[_RIM:-_RIM, _RIM:-_RIM].transpose(2, 0, 1)).reshape(3, -1)


@compiled(fastmath=True, error_model="numpy")
def _compare(patch: Singles, template: Singles, trust: Singles, error: Singles, miss: Singles) -> float:
    """The weighted correlation. Fills in each value's error at equal contrast, and its square by pixel."""
    seen = np.empty((3, trust.size), _F)
    width = patch.shape[1] - 2 * _RIM
    for row in range(patch.shape[0] - 2 * _RIM):
        for column in range(width):
            for plane in range(3):
                seen[plane, row * width + column] = patch[row + _RIM, column + _RIM, plane]
    seen_power, template_power, product = _F(1e-3), _F(1e-3), _F(0)
    for plane in range(3):
        seen_mean = template_mean = _F(0)
        for i in range(trust.size):
            seen_mean += trust[i] * seen[plane, i]
            template_mean += trust[i] * template[plane, i]
        for i in range(trust.size):
            a, b = seen[plane, i] - seen_mean, template[plane, i] - template_mean
            seen_power += trust[i] * a * a
            template_power += trust[i] * b * b
            product += trust[i] * a * b
            seen[plane, i], error[plane, i] = a, -b
    gain = np.sqrt(template_power / seen_power)
    for i in range(trust.size):
        for plane in range(3):
            error[plane, i] += gain * seen[plane, i]
        miss[i] = (error[0, i] ** 2 + error[1, i] ** 2 + error[2, i] ** 2) * _F(1 / 3)
    return product / np.sqrt(seen_power * template_power)


@compiled(fastmath=True, error_model="numpy")
def _set_up(
    basis: Singles, trust: Singles, error: Singles, miss: Singles, floor: float, normal: Floats, pull: Floats
) -> None:
    """Fills in the normal equations of one step, in which the pixels that miss most count least."""
    typical = _F(0)
    for i in range(trust.size):
        typical += trust[i] * np.sqrt(miss[i])
    tolerance = _F(3 * typical * typical + floor)
    weights, weighted, errors = np.empty(error.size, _F), np.empty(error.size, _F), error.reshape(-1)
    for plane in range(3):
        own = weights[plane * trust.size :]
        for i in range(trust.size):
            excess = _F(1) + miss[i] / tolerance
            own[i] = trust[i] / (excess * excess)
    for row in range(len(basis)):
        total = _F(0)
        for i in range(weights.size):
            weighted[i] = weights[i] * basis[row, i]
            total += weighted[i] * errors[i]
        pull[row, 0] = total
        for column in range(row + 1):
            total = _F(0)
            for i in range(weights.size):
                total += weighted[i] * basis[column, i]
            normal[row, column] = normal[column, row] = total
    damping = _DAMPING * (normal[2, 2] + normal[5, 5])
    for row in range(len(basis)):
        normal[row, row] += _RIDGE + (damping if row < 6 and row % 3 < 2 else 0.0)
