"""Find, flee or explore, as the CARL network chooses."""

import math
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from cogbot.behaviour.find_flee.kinds import Kind
from cogbot.geometry.arrays import Floats
from cogbot.neurons import carl
from cogbot.neurons.carl import Action

# A thing's kind, and its centre in shares of the frame's width and height.
Stimulus = tuple[Kind | None, tuple[float, float]]

_STEP = 0.1  # [s], as published
_GLANCE = 12  # steps that are run at once on a new scene; at the published pace, fleeing would take a second
_LEARNING_RATE = 1.3  # a person gives three rewards where the published robot had ten
_BURST = 0.5  # [s] for which a lesson's burst shows in the levels
_RADIUS = 8  # of every thing's disc on its sheet, so that a distant threat counts as much as a near one


class Chooser:
    """Lends the network's four channels to the things in view. Each kind brings its own weights."""

    def __init__(self, seed: int = 0, lesions: Iterable[str] = ()) -> None:
        self._network = carl.Network(seed, lesions, _LEARNING_RATE)
        self._shown: list[Kind | None] | None = None
        self._stepped = 0.0  # [s]
        self._verdicts: WeakKeyDictionary[Kind, Action] = WeakKeyDictionary()
        self.now = 0.0  # [s], which times a lesson's burst
        self._burst, self._taught = np.zeros(len(carl.AREAS)), -math.inf

    @property
    def levels(self) -> dict[str, float]:
        """The mean activity of each modulatory area, 0 to 1."""
        levels = self._burst if 0 <= self.now - self._taught < _BURST else self._network.levels
        return {name: float(levels[area]) for name, area in carl.MODULATORS.items()}

    def naive_weights(self) -> Floats:
        return self._network.first_weights[0].copy()

    def teach(self, kind: Kind, sign: int) -> None:
        """Replays the thing alone, so that a late reward teaches nothing else that is now in view."""
        for _ in range(1 + kind.in_doubt):
            camera = self._glance([(kind, (0.5, 0.5))], steps=3)
            for _ in range(carl.REWARD_STEPS):
                self._network.step(camera, sign)
            kind.weights = self._network.weights[0].copy()
        self._burst, self._taught = self._network.levels, self.now
        self._verdicts.pop(kind, None)

    def verdict(self, kind: Kind | None) -> Action:
        """What the network does on seeing this kind alone."""
        if kind is None:
            return "explore"
        if kind not in self._verdicts:
            self._glance([(kind, (0.5, 0.5))], _GLANCE)
            self._verdicts[kind] = self._network.action
        return self._verdicts[kind]

    def choose(self, stamp: float, stimuli: Sequence[Stimulus]) -> tuple[Action, int]:
        """The action, and the index of the stimulus that wins. Of equals, the first wins."""
        stimuli = stimuli[: carl.CHANNELS]
        kinds, due = [kind for kind, _ in stimuli], int((stamp - self._stepped) / _STEP)
        if kinds != self._shown or not 0 <= due <= _GLANCE:
            self._glance(stimuli, _GLANCE)
            self._shown, self._stepped = kinds, stamp
        else:
            for _ in range(due):
                self._network.step(_camera(stimuli), plastic=False)
            self._stepped += due * _STEP
        action, activity = self._network.action, self._network.sheets.mean(axis=1)
        return action, 0 if action == "explore" else int(np.argmax(activity > 0.8 * activity.max()))

    def _glance(self, stimuli: Sequence[Stimulus], steps: int) -> Floats:
        network, camera = self._network, _camera(stimuli)
        network.rest()
        network.weights[:] = network.first_weights
        for channel, (kind, _) in enumerate(stimuli):
            if kind:
                network.weights[channel] = kind.weights
        for _ in range(steps):
            network.step(camera, plastic=False)
        self._shown = None
        return camera


def _camera(stimuli: Sequence[Stimulus]) -> Floats:
    camera = np.zeros((carl.CHANNELS, *carl.CAMERA))
    for channel, (_, (across, down)) in enumerate(stimuli):
        row, column = np.clip(
            np.multiply((down, across), carl.CAMERA), _RADIUS, np.subtract(carl.CAMERA, _RADIUS)
        )
        camera[channel] = carl.disc(row, column, _RADIUS)
    return camera
