import numpy as np
import pytest

from cogbot.neurons import carl, hodgkin_huxley
from cogbot.neurons.direction_cells import PREFERRED, RANKS, DirectionCells
from cogbot.neurons.reinforcement import ActorCritic


@pytest.mark.parametrize("voltage", [-40.0, -55.0])
def test_the_axon_is_smooth_where_its_rates_are_zero_over_zero(voltage):
    exact, beside = hodgkin_huxley.clamp(voltage, 5), hodgkin_huxley.clamp(voltage + 1e-4, 5)

    assert np.array(exact) == pytest.approx(np.array(beside), rel=1e-3)


@pytest.mark.parametrize(("ranks", "directions"), [(0, 1), (1, 0), (10, 0), (5, 3), (25, 0)])
def test_direction_cells_share_noise_by_their_distance_in_rank_and_direction(ranks, directions):
    cells = DirectionCells(np.random.default_rng(0))
    counts = np.array([cells.respond(0, 0, 5.0) for _ in range(300)]).reshape(-1, RANKS, len(PREFERRED))
    noise = (counts - counts.mean(axis=0)) / counts.std(axis=0)

    shared = np.mean(noise[:, ranks:] * np.roll(noise, directions, axis=2)[:, : RANKS - ranks])

    assert shared == pytest.approx(0.5 * max(0, 1 - ranks / 20) * np.exp(-directions / 3), abs=0.02)


def test_an_actor_critic_over_place_cells_learns_the_way_along_a_corridor():
    random, rat = np.random.default_rng(0), ActorCritic(features=6, actions=2, rate=0.2)

    def place_cells(position):
        return np.exp(-((np.linspace(0, 10, 6) - position) ** 2) / 2)

    for _ in range(60):
        position = 5
        while 0 < position < 10:
            state = place_cells(position)
            action = rat.actor.choose(state, random)
            position += 2 * action - 1
            rat.learn(state, action, float(position == 10), place_cells(position) * (0 < position < 10))

    assert rat.actor.chances(place_cells(4))[1] > 0.6


def test_the_network_has_its_published_lateral_wiring():
    network = carl.Network()

    assert network.sheets.size == 1200
    assert np.count_nonzero([network.excitatory, network.inhibitory]) == pytest.approx(650_000, rel=0.03)


def test_without_a_reward_a_burst_teaches_nothing_else_in_view():
    network, camera = carl.Network(), np.zeros((carl.CHANNELS, *carl.CAMERA))
    network.weights[0, [carl.VTA, carl.FOREBRAIN, carl.FIND]] = [[40], [30], [8]]
    camera[0], camera[1] = carl.disc(15, 10), carl.disc(15, 30)

    for _ in range(50):
        network.step(camera)

    assert network.action == "find"
    assert network.weights[1] == pytest.approx(network.first_weights[1])


def test_an_unknown_lesion_names_the_areas():
    with pytest.raises(ValueError, match="raphe"):
        carl.Network(lesions=["cortex"])
