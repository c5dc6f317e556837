"""The known targets, and the test that tells them from a stranger."""

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from cogbot.errors import InputError, unknown
from cogbot.files.state import load_state, save_state
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision.memory.look import SIDE, glimpses, greyness, look_of, picture_of
from cogbot.vision.memory.recall import AttractorRecall
from cogbot.vision.patch import Singles, checked_image, size_of

METHODS = ("lookup", "attractor")
CAPACITY = 8  # targets

_VERSION = 1
_PICTURES = 24  # of each target
_HISTORY = 200  # pictures offered, of which those kept are a fair sample
_BAR = 0.4  # the likeness that recognises a target, before these shares of its own traits are added
_STEADINESS_SHARE, _GREYNESS_SHARE = 1 / 3, 0.1
_UNCOVERED = 0.55  # the least likeness of the worst half over the best, for a picture to be learned


class _Known:
    def __init__(self, pictures: list[Image], offered: int) -> None:
        self.pictures, self.offered = pictures, offered  # oldest first
        self.looks = np.stack([look_of(picture) for picture in pictures], axis=-1)  # (halves, features, n)
        self._latest = self.looks[..., -1]
        self._set_bar()

    def _set_bar(self) -> None:
        """A rigid target must match closely, or its look-alikes would pass; one that bends cannot.
        So must a grey one, since all grey things match in hue."""
        order = np.arange(len(self.pictures))
        apart = np.abs(order[:, None] - order) >= len(order) // 4 + (len(order) > 1)
        steadiness = np.median(((self.looks.swapaxes(1, 2) @ self.looks) * apart).max(axis=-1))
        self._bar = (
            _BAR
            + _STEADINESS_SHARE * float(steadiness)
            + _GREYNESS_SHARE * greyness(self.looks.mean(axis=-1))
        )

    def margin(self, views: Singles) -> float:
        """How far the best match of any half of `views` (..., halves, features) is over the bar."""
        return float((views.reshape(-1, *views.shape[-2:]).swapaxes(0, 1) @ self.looks).max()) - self._bar

    def learn(self, picture: Image, random: np.random.Generator) -> None:
        look = look_of(picture)
        likeness = np.maximum(
            (look[:, None] @ self.looks).max(axis=(1, 2)), (look * self._latest).sum(axis=1)
        )
        # A half that shows an occluder would later vouch for any stranger behind that occluder.
        # A picture with no familiar half is of something else.
        if likeness.min() < _UNCOVERED * likeness.max() or likeness.max() < _BAR:
            return
        self._latest, self.offered = look, min(self.offered + 1, _HISTORY)
        if len(self.pictures) >= _PICTURES:
            dropped = int(random.integers(self.offered))
            if dropped >= _PICTURES:
                return
            del self.pictures[dropped]
            self.looks = np.delete(self.looks, dropped, axis=-1)
        self.pictures.append(picture)
        self.looks = np.concatenate([self.looks, look[..., None]], axis=-1)
        self._set_bar()


class TargetMemory:
    """Up to `CAPACITY` named targets; one more displaces the one that has gone longest unseen.

    `method` chooses the candidates: every target (a nearest-neighbour lookup), or those that the attractor
    network settles on. Either way, a candidate must then agree with a half that is in view.
    """

    def __init__(self, method: str = METHODS[0], seed: int = 0) -> None:
        if method not in METHODS:
            raise unknown("memory", method, METHODS)
        self._known: dict[str, _Known] = {}  # the one seen last comes last
        self._met = 0
        self._random = np.random.default_rng(seed)
        # These compile the kernels now, so that no live frame waits.
        blank = look_of(np.zeros((SIDE, SIDE, 3), np.uint8))
        self._recall = AttractorRecall(blank.shape[1], seed) if method == "attractor" else None
        if self._recall:
            self._recall.store(blank[None])
            self._recall.settle(blank)
        self._stored = False

    @property
    def names(self) -> list[str]:
        return list(self._known)

    def remember(self, image: Image, box: Iterable[float], name: str | None = None) -> str:
        """Learns a whole view of the target called `name`. With no name it is a new one, and is given one."""
        picture = picture_of(*_checked(image, box))
        if name is None:
            while name is None or name in self._known:
                self._met += 1
                name = f"target-{self._met}"
        elif not isinstance(name, str) or not name:
            raise InputError(f"a target's name is some text; got {name!r}")
        if known := self._known.pop(name, None):
            known.learn(picture, self._random)
        self._known[name] = known or _Known([picture], 1)
        if len(self._known) > CAPACITY:
            del self._known[self.names[0]]
        self._stored = False
        return name

    def recognise(self, image: Image, box: Iterable[float]) -> str | None:
        """The name of the target in the box, or None for a stranger."""
        views = glimpses(*_checked(image, box))
        candidates = self.names
        if self._recall and candidates:
            if not self._stored:
                self._recall.store(np.stack([known.looks.mean(axis=-1) for known in self._known.values()]))
                self._stored = True
            candidates = [candidates[self._recall.settle(look)] for look in views[:, 0]]
        margins = {name: self._known[name].margin(views) for name in candidates}
        return max((name for name in margins if margins[name] > 0), key=margins.__getitem__, default=None)

    def save(self, path: Path | str) -> None:
        """Keeps the pictures and not their features, so that the file outlives a change of features."""
        targets = [
            {
                "name": name,
                "offered": known.offered,
                "pictures": [base64.b64encode(picture.tobytes()).decode() for picture in known.pictures],
            }
            for name, known in self._known.items()
        ]
        save_state(Path(path), _VERSION, {"met": self._met, "targets": targets})

    def load(self, path: Path | str) -> None:
        """Replaces the known targets with the file's."""
        self._met, self._known = load_state(Path(path), _VERSION, _parse)
        self._stored = False


def _checked(image: Image, box: Iterable[float]) -> tuple[Image, Box]:
    image = checked_image(image)
    box = Box.checked(box, size_of(image))
    if min(box.w, box.h) == 0:
        raise InputError(f"box {box} has no area")
    return image, box


def _parse(fields: dict[str, Any]) -> tuple[int, dict[str, _Known]]:
    known = {}
    if len(fields["targets"]) > CAPACITY:
        raise ValueError(f"it has over {CAPACITY} targets")
    for target in fields["targets"]:
        name, texts = target["name"], target["pictures"]
        if not isinstance(name, str) or not name or name in known:
            raise ValueError(f"the name {name!r} is empty, repeated or not text")
        if not 0 < len(texts) <= _PICTURES:
            raise ValueError(f"{name} must have 1 to {_PICTURES} pictures")
        pictures = [np.frombuffer(base64.b64decode(text), np.uint8).reshape(SIDE, SIDE, 3) for text in texts]
        known[name] = _Known(pictures, min(max(int(target["offered"]), len(texts)), _HISTORY))
    return int(fields["met"]), known
