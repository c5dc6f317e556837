import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogbot.vision import correlation, features
from cogbot.vision.particles import systematic


@pytest.mark.parametrize("orientation", range(features.ORIENTATIONS))
@pytest.mark.parametrize("polarity", [1, -1])
def test_an_edge_lands_in_the_channel_of_its_orientation(orientation, polarity):
    angle = np.pi * orientation / features.ORIENTATIONS
    y, x = np.indices((24, 24)) - 11.5
    ramp = 128 + polarity * 7 * (x * np.cos(angle) + y * np.sin(angle))

    cell = features.edges(cv2.cvtColor(ramp.round().astype(np.uint8), cv2.COLOR_GRAY2BGR))[:, 3, 3]

    assert cell[: features.ORIENTATIONS].argmax() == orientation
    assert np.sign(cell[features.ORIENTATIONS + orientation]) == polarity


def test_the_filter_peaks_where_it_was_taught_and_moves_with_the_picture():
    maps = np.random.default_rng(0).normal(size=(3, 25, 31)).astype(np.float32)
    model = correlation.CorrelationFilter(3, (31, 25), np.array([8.0, 6.0]))
    model.add(model.transform(maps), np.array([1.5, -2.0]), 1.0)
    model.solve(20)

    response = model.respond(model.transform(np.roll(maps, (5, -3), axis=(1, 2))))

    row, column = np.unravel_index(response.argmax(), response.shape)
    assert (model.xs[column], model.ys[row]) == (1.5 - 3, -2.0 + 5)


@given(st.lists(st.integers(0, 100), min_size=1, max_size=20).filter(any), st.floats(0, 0.999))
def test_resampling_gives_each_its_share_to_within_one(weights, draw):
    counts = np.bincount(systematic(np.array(weights, float), 50, draw), minlength=len(weights))

    assert np.abs(counts - 50 * np.divide(weights, sum(weights))).max() <= 1 + 1e-9
