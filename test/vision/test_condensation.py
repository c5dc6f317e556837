import numpy as np
import pytest

from cogbot.vision.condensation import Condensation


def test_one_push_scatters_the_particles_as_ten_steps_do():
    pushed, stepped = (Condensation(np.random.default_rng(seed), "motion", blur=3) for seed in (0, 1))
    for belief in (pushed, stepped):
        belief.positions[:], belief.velocities[:] = 0, 1
    # A bright, even picture favours no particle, so each update only predicts.
    even = np.ones((128, 128), np.float32)
    for _ in range(10):
        stepped.update(even, even, challenge=False)

    assert pushed.pushed(10).mean() == pytest.approx(0.2, abs=0.005)
    assert pushed.pushed(10).std() == pytest.approx(stepped.positions.std(), rel=0.05)
    assert not pushed.positions.any()
