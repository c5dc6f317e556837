"""Links without stored synapses.

A link acts through its mean, chance x weight, which all pixels share. What drawing the synapses would add is
put back as a variance: a fixed gain for each cell, and noise on its excitation.
"""

import math

import numpy as np

from cogbot.vision.cortex.anatomy import AREAS, Link
from cogbot.vision.cortex.kernels import BLOCK, Integers, Projection
from cogbot.vision.patch import Singles

NOISE_PLACES = 512  # from which a millisecond's noise may be read


def aligned(shape: tuple[int, ...]) -> Singles:
    """Zeros that start on a cache line, where vector loads are quickest."""
    spare = np.zeros(math.prod(shape) + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)


def scatter(links: list[Link], size: tuple[int, int], random: np.random.Generator) -> tuple[Singles, Singles]:
    """The gains and the noise of `kernels.Cells`, for the area that `links` lead to."""
    rows, columns, channels = AREAS[links[0].target].shape(size)
    gains = np.ones((2, rows * columns, channels), np.float32)
    noise = np.zeros((rows * columns + NOISE_PLACES, channels), np.float32)
    for inhibits in (False, True):
        moments = [link.moments(size) for link in links if AREAS[link.source].inhibits == inhibits]
        _, mean, variance = np.sum(moments, axis=0) if moments else np.zeros((3, 1))
        if variance.all():
            synapses = mean**2 / variance  # of equal weight, that would vary as much
            gains[int(inhibits)] = random.poisson(synapses, gains.shape[1:]) / synapses
            # Inhibition comes through one synapse or a few, so Gaussian noise would not describe it.
            if not inhibits:
                noise[:] = np.sqrt(variance / mean) * random.standard_normal(noise.shape, np.float32)
    return gains.reshape(2, -1), noise.reshape(-1)


def project(link: Link, size: tuple[int, int]) -> Projection:
    mean = link.chance * link.weight
    falloff = link.chance_falloff + link.weight_falloff
    (first_rows, row_weights), (first_columns, column_weights) = (
        _bands(np.nan_to_num(np.exp(-falloff * offsets**2))) for offsets in link.offsets(size)
    )
    shapes, kinds = np.unique(column_weights, axis=0, return_inverse=True)
    used = shapes.shape[1] * mean.shape[1]
    stencils = aligned((len(shapes), len(mean), -(-used // BLOCK) * BLOCK))
    stencils[..., :used] = np.einsum("kx,st->ksxt", shapes, mean).reshape(len(shapes), len(mean), used)
    _, columns, channels = AREAS[link.target].shape(size)
    return Projection(
        stencils=stencils,
        silent=mean.sum(axis=1) == 0,
        kinds=kinds.reshape(-1).astype(np.int32),
        places=first_columns * np.int32(channels),
        gains=link.source_gains(size).astype(np.float32),
        line=aligned((columns * channels + stencils.shape[2],)),
        first_rows=first_rows,
        row_weights=row_weights,
        inhibits=int(AREAS[link.source].inhibits),
    )


def _bands(weights: np.ndarray) -> tuple[Integers, Singles]:
    """For each row of a banded matrix: its first column that is not 0, and its values from there."""
    firsts, width = (weights > 0).argmax(axis=1), (weights > 0).sum(axis=1).max()
    padded = np.pad(weights, ((0, 0), (0, width)))
    bands = np.take_along_axis(padded, firsts[:, None] + np.arange(width), axis=1)
    return firsts.astype(np.int32), bands.astype(np.float32)
