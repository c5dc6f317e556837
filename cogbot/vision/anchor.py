"""Sub-pixel alignment with the first sight of the target, which cannot drift."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.patch import Pose, Singles, cut

_LARGEST = 40  # [px], the template's mean side
_RIM = 3  # [px] cut beyond the template, for smoothing and gradients
_STEPS = 6
_STIFFNESS = 0.002
_GIVE_UP = 0.6


class Anchor:
    """Lucas-Kanade alignment (inverse compositional, affine) with a gain and an offset in brightness.

    A box holds some background, which changes as the target moves. Each pixel is therefore weighted by
    how well it has kept to the template so far, and by how well it does now.
    """

    def __init__(self, image: Image, pose: Pose) -> None:
        shrink = min(1.0, _LARGEST / np.sqrt(pose.size.prod()))
        self._size: Floats = np.clip(np.round(pose.size * shrink), 12, 2 * _LARGEST)
        self._patch_size = (int(self._size[0]) + 2 * _RIM, int(self._size[1]) + 2 * _RIM)
        patch = self._cut(image, pose)
        down, across = (slope[_RIM:-_RIM, _RIM:-_RIM].ravel() for slope in np.gradient(patch))
        across, down = across * self._size[0], down * self._size[1]
        x, y = (grid.ravel() for grid in np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in self._size)))
        self._template = patch[_RIM:-_RIM, _RIM:-_RIM].ravel()
        self._template -= self._template.mean()
        self._contrast = float(self._template.var()) + 1.0
        motions = [across * x, across * y, across, down * x, down * y, down]
        self._basis = np.array([*motions, self._template, np.ones_like(x)], np.float32)
        self._middle = np.clip(1.5 * (1 - 4 * x**2 - 4 * y**2), 0.02, 1).astype(np.float32)
        self._unrest = np.zeros_like(self._template)  # each pixel's running squared miss
        self._miss = np.zeros_like(self._template)

    def align(self, image: Image, pose: Pose) -> tuple[Pose, float]:
        """The best pose near `pose`, and the correlation with the template there."""
        typical = float(np.median(self._unrest[::7])) + 0.005 * self._contrast
        trust = self._middle / (1 + (self._unrest / (3 * typical)) ** 2)
        trust /= trust.sum()
        template = self._template - trust @ self._template
        power = float(trust @ template**2) + 1e-3
        match = 0.0
        for _ in range(_STEPS):
            seen = self._cut(image, pose)[_RIM:-_RIM, _RIM:-_RIM].ravel()
            seen -= trust @ seen
            spread = float(trust @ seen**2) + 1e-3
            match = float(trust @ (seen * template)) / np.sqrt(power * spread)
            if match < _GIVE_UP:
                break
            error = seen * np.float32(np.sqrt(power / spread)) - template
            self._miss = error**2
            tolerance = 4 * float(trust @ np.abs(error)) ** 2 + 0.002 * self._contrast
            weighted = self._basis * (trust / (1 + self._miss / tolerance))
            normal = (weighted @ self._basis.T).astype(float)
            damping = _STIFFNESS * (normal[2, 2] + normal[5, 5]) * np.array([1, 1, 0, 1, 1, 0, 0, 0]) + 1e-3
            change = np.linalg.solve(normal + np.diag(damping), weighted @ error)[:6].reshape(2, 3)
            if np.abs(change).max() > 0.25:
                return pose, 0.0
            pose = Pose(pose.centre - pose.axes @ change[:, 2], pose.axes - pose.axes @ change[:, :2])
            if np.abs(change[:, 2] * self._size).max() < 0.02 and np.abs(change).max() < 0.003:
                break
        return pose, match

    def learn(self) -> None:
        """Accepts the last alignment."""
        self._unrest += 0.05 * (self._miss - self._unrest)

    def _cut(self, image: Image, pose: Pose) -> Singles:
        grey = cv2.cvtColor(cut(image, pose, self._size, self._patch_size), cv2.COLOR_BGR2GRAY)
        return np.asarray(cv2.GaussianBlur(grey.astype(np.float32), (5, 5), 0.8), np.float32)
