"""What the filters see of a patch: oriented edges and colour, pooled in cells."""

import numpy as np

from cogbot.compiling import compiled
from cogbot.vision.patch import Pixels, Singles

CELL = 4  # [px]
ORIENTATIONS = 9  # in half a turn
EDGE_CHANNELS = 2 * ORIENTATIONS
COLOUR_CHANNELS = 6
CHANNELS = EDGE_CHANNELS + COLOUR_CHANNELS

_F = np.float32  # a bare constant would widen a kernel's arithmetic to double precision
_DARK = 30  # is added to brightness, or the noise of dark pixels would look colourful
_BINS = EDGE_CHANNELS + 2  # directions, with room to wrap round
_NOISE_ENERGY = 4 * (CELL * CELL * 1.0) ** 2  # of a block; keeps sensor noise from looking like edges


def edges(patch: Pixels) -> Singles:
    """(EDGE_CHANNELS, rows, columns): histograms of oriented gradients, normalised for contrast.

    Each orientation has one channel for its strength and one for its polarity.
    """
    rows, columns = patch.shape[0] // CELL, patch.shape[1] // CELL
    histograms = np.zeros((rows + 2, (columns + 2) * _BINS), _F)
    planes = np.ascontiguousarray(patch.transpose(2, 0, 1))
    _vote(planes, histograms, np.zeros((2, patch.shape[1]), _F), np.zeros(histograms.shape[1], _F))
    votes = np.ascontiguousarray(histograms.reshape(-1, _BINS).T)
    features = np.zeros((EDGE_CHANNELS, votes.shape[1]), _F)
    _normalise(votes, columns + 2, np.zeros((2, votes.shape[1]), _F), features)
    return features.reshape(-1, rows + 2, columns + 2)[:, 1:-1, 1:-1]


@compiled(fastmath=True, error_model="numpy")
def _vote(planes: Pixels, histograms: Singles, polar: Singles, line: Singles) -> None:
    """Each pixel shares its gradient between two directions and four cells. Cells have a border of one."""
    _, height, width = planes.shape
    strengths, directions = polar[0], polar[1]
    for y in range(1, height - 1):
        for x in range(width - 2):
            dx = dy = energy = _F(0)
            for channel in range(3):
                across = _F(planes[channel, y, x + 2]) - _F(planes[channel, y, x])
                down = _F(planes[channel, y + 1, x + 1]) - _F(planes[channel, y - 1, x + 1])
                if across * across + down * down > energy:
                    dx, dy, energy = across, down, across * across + down * down
            # The arctangent in quarter turns, to a degree.
            ratio = (abs(dy) - abs(dx)) / (abs(dy) + abs(dx) + _F(1e-6))
            angle = _F(0.5) + ratio * (_F(0.625) - _F(0.125) * ratio * ratio)
            angle = _F(2) - angle if dx < 0 else angle
            angle = _F(4) - angle if dy < 0 else angle
            strengths[x], directions[x] = np.sqrt(energy), angle * _F(EDGE_CHANNELS / 4)
        for index in range(line.size):
            line[index] = 0
        for x in range(width - 2):
            direction = np.int32(directions[x])
            upper = strengths[x] * (directions[x] - _F(direction))
            lower = strengths[x] - upper
            shifted = x + 1 + CELL // 2
            right = (_F(shifted % CELL) + _F(0.5)) * _F(1 / CELL)
            slot = shifted // CELL * _BINS + direction
            # Unsigned indices spare the test for a negative one.
            line[np.uint32(slot)] += lower - lower * right
            line[np.uint32(slot + 1)] += upper - upper * right
            line[np.uint32(slot + _BINS)] += lower * right
            line[np.uint32(slot + _BINS + 1)] += upper * right
        row = (y + CELL // 2) // CELL
        below = (_F((y + CELL // 2) % CELL) + _F(0.5)) * _F(1 / CELL)
        for index in range(line.size):
            histograms[row, index] += line[index] * (_F(1) - below)
            histograms[row + 1, index] += line[index] * below


@compiled(fastmath=True, error_model="numpy")
def _normalise(votes: Singles, stride: int, scratch: Singles, features: Singles) -> None:
    """Divides by the energy of the 3x3 cells round each, and saturates. Cells are flat, `stride` a row."""
    count = votes.shape[1]
    energy, gain = scratch[0], scratch[1]
    for cell in range(count):
        votes[0, cell] += votes[EDGE_CHANNELS, cell]
    for orientation in range(ORIENTATIONS):
        for cell in range(count):
            both = votes[orientation, cell] + votes[orientation + ORIENTATIONS, cell]
            energy[cell] += both * both
    for down in range(3):
        for across in range(3):
            share = _F((1 + down % 2) * (1 + across % 2) / 4)
            source, sums = energy[down * stride + across :], gain[stride + 1 :]
            for cell in range(count - 2 * stride - 2):
                sums[cell] += share * source[cell]
    for cell in range(count):
        gain[cell] = _F(1) / np.sqrt(gain[cell] + _F(_NOISE_ENERGY))
    for orientation in range(ORIENTATIONS):
        for cell in range(count):
            rising = votes[orientation, cell] * gain[cell]
            falling = votes[orientation + ORIENTATIONS, cell] * gain[cell]
            both = rising + falling
            saturation = _F(1) / np.sqrt(_F(0.04) + both * both)
            features[orientation, cell] = both * saturation
            features[orientation + ORIENTATIONS, cell] = _F(0.7) * (rising - falling) * saturation


@compiled(fastmath=True, error_model="numpy")
def colours(cells: Pixels) -> Singles:
    """(COLOUR_CHANNELS, rows, columns), from one pixel a cell: light, red, yellow, and their opposites."""
    rows, columns, _ = cells.shape
    total = 0
    for value in cells.reshape(-1):
        total += value
    usual = _F(total / cells.size + _DARK)
    features = np.empty((COLOUR_CHANNELS, rows, columns), _F)
    for row in range(rows):
        for column in range(columns):
            blue, green, red = _F(cells[row, column, 0]), _F(cells[row, column, 1]), _F(cells[row, column, 2])
            level = (blue + green + red) / _F(3) + _F(_DARK)
            light, yellow = _F(0.5) * (level / usual - _F(1)), _F(0.5) * (green + red) - blue
            for channel, opponent in enumerate((light, (red - green) / level, yellow / level)):
                saturated = opponent / np.sqrt(opponent * opponent + _F(0.1))
                features[channel, row, column] = max(saturated, _F(0))
                features[channel + 3, row, column] = max(-saturated, _F(0))
    return features
