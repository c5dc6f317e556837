import numpy as np
import pytest

from cogbot.bench.cortex.brian import draw_synapses
from cogbot.errors import InputError
from cogbot.neurons.izhikevich import CELLS
from cogbot.vision.cortex import anatomy, kernels, stimuli, v1
from cogbot.vision.cortex.network import Cortex
from cogbot.vision.cortex.wiring import project

SIZE = (21, 12)  # odd and oblong, so that no mix-up of rows, columns or spacing can hide


def watch(cortex, film):
    for picture in film[:-2]:
        cortex.prime(picture)
    for picture in film[-2:]:
        cortex.see(picture)


@pytest.mark.parametrize("direction", range(8))
def test_each_mt_answers_most_to_its_own_direction(direction):
    cortex = Cortex((16, 16), ["mt", "component", "pattern"])
    watch(cortex, stimuli.grating(16, 11, anatomy.DIRECTIONS[direction]))

    for area in ("mt", "component", "pattern"):
        votes = anatomy.HEADINGS @ cortex.counts(area)[..., :8].sum(axis=(0, 1))
        assert votes @ anatomy.HEADINGS[:, direction] > 0.95 * np.linalg.norm(votes) > 0


def test_a_still_picture_has_no_derivative_in_time():
    picture = np.random.default_rng(0).random((16, 16), np.float32)
    rates = v1.motion_rates(np.array([picture] * v1.FRAMES)).reshape(16, 16, v1.SCALES, v1.FILTERS)

    assert rates[..., v1.AXES[:, 2].argmax()].max() < 0.01 < 1 < rates.mean()


def test_v1_fires_as_a_poisson_process_at_each_cells_own_rate():
    cortex = Cortex((64, 48), ["v1_colour"])
    rates = np.broadcast_to(np.array([0, 5, 50, 200], np.float32), (48, 64, 4))
    cortex.run({"v1_colour": rates}, 200)

    counts, (times, _) = cortex.counts("v1_colour"), cortex.spikes("v1_colour")
    assert counts.mean(axis=(0, 1)) == pytest.approx([0, 1, 10, 40], rel=0.05)
    assert counts.var(axis=(0, 1)) == pytest.approx([0, 1, 10, 40], rel=0.1)
    assert np.bincount(times) == pytest.approx(len(times) / 200, rel=0.15)


@pytest.mark.parametrize("link", anatomy.LINKS, ids=lambda link: f"{link.source}-{link.target}")
def test_spikes_deliver_what_stored_synapses_do_on_average(link):
    random = np.random.default_rng(0)
    sources, targets = (anatomy.AREAS[name].shape(SIZE) for name in (link.source, link.target))
    fired = random.random(sources) < 0.3
    row, column, channel = np.nonzero(fired)
    spikes = ((row << kernels.BITS | column) << kernels.BITS | channel).astype(np.int32)
    drive = np.zeros((targets[0], targets[1] * targets[2]), np.float32)

    kernels._deliver(project(link, SIZE), spikes, drive)

    (down, across), gains = link.offsets(SIZE), link.source_gains(SIZE)
    expected = np.zeros((targets[0] * targets[1], targets[2]))
    for y, x in np.ndindex(sources[:2]):
        squared = np.add.outer(down[y] ** 2, across[x] ** 2).ravel()
        chance, weight = link.at(squared[np.isfinite(squared)])
        expected[np.isfinite(squared)] += gains[y, x] * (fired[y, x] @ (chance * weight))
    assert drive.ravel() == pytest.approx(expected.ravel(), rel=1e-4, abs=1e-7)
    drawn = sum(len(weights) for _, _, weights in draw_synapses(link, SIZE, random))
    assert drawn == pytest.approx(link.moments(SIZE)[0].mean() * expected.size, rel=0.05)


def test_a_cell_follows_the_published_equations_spike_for_spike():
    cortex = Cortex((8, 8), ["component_inhibitory"])
    rates = np.zeros(cortex.shapes["v1_motion"], np.float32)
    rates[3, 5] = 40
    cortex.run({"v1_motion": rates}, 300)
    (times, sources), (fired, cells) = cortex.spikes("v1_motion"), cortex.spikes("component_inhibitory")

    (a, b, c, d), expected = CELLS["regular"], []
    v, u, ampa, nmda = -70.0, -14.0, 0.0, 0.0
    for step in range(300):
        for _ in range(2):
            q = ((v + 80) / 60) ** 2
            v += 0.5 * (0.04 * v**2 + 5 * v + 140 - u - ampa * v - nmda * q / (1 + q) * v)
            if v >= 30:
                v, u, expected = c, u + d, [*expected, step]
            else:
                u += 0.5 * a * (b * v - u)
        arriving = cortex.links[0].weight[sources[times == step, 2], 0].sum()
        ampa, nmda = ampa * np.exp(-1 / 5) + arriving, nmda * np.exp(-1 / 150) + arriving
    assert len(expected) > 5
    assert fired[(cells == (3, 5, 0)).all(axis=1)].tolist() == expected


def test_a_seed_repeats_a_run_and_another_seed_does_not():
    def counts(seed):
        cortex = Cortex((16, 16), seed=seed)
        watch(cortex, stimuli.grating(16, 11, 0.0))
        return cortex.counts("mt")

    assert np.array_equal(counts(1), counts(1))
    assert not np.array_equal(counts(1), counts(2))


def test_activity_lingers_where_a_shift_puts_it_until_a_reset():
    cortex = Cortex(SIZE, ["component"])
    rates = np.zeros(cortex.shapes["v1_motion"], np.float32)
    rates[4, 6] = 200 * (cortex.links[0].weight[:, 0] > 0)
    cortex.run({"v1_motion": rates}, 100)

    cortex.shift(9, -3)
    cortex.run({"v1_motion": 0 * rates}, 100)
    assert np.argwhere(cortex.counts("component").any(axis=2)).tolist() == [[1, 15]]
    cortex.reset()
    cortex.run({"v1_motion": 0 * rates}, 100)
    assert not cortex.counts("component").any()


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: Cortex((4, 32)),
        lambda: Cortex((32, 5000)),
        lambda: Cortex(areas=["v2"]),
        lambda: Cortex((8, 8)).see(np.zeros((8, 9), np.float32)),
        lambda: Cortex((8, 8)).see(np.zeros((8, 8), np.uint8)),
        lambda: Cortex((8, 8)).see(np.full((8, 8), np.nan)),
        lambda: Cortex((8, 8)).see(np.zeros((8, 8)), duration=0),
        lambda: Cortex((8, 8)).run({}, 10),
        lambda: Cortex((8, 8), ["hue"]).counts("mt"),
    ],
)
def test_bad_input_is_refused(misuse):
    with pytest.raises(InputError):
        misuse()
