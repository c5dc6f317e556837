import numpy as np

from cogbot.bench.figure import Data
from cogbot.bench.suites import memory


def test_both_memories_meet_the_target_on_the_built_in_balls(monkeypatch):
    monkeypatch.setattr(memory, "_ROUNDS", 1)

    shares = {
        figure.name: (figure.cogbot, figure.peer) for figure in memory.run(Data()) if figure.unit == "%"
    }

    assert len(shares) == 3
    for name, both in shares.items():
        assert min(both) >= (95 if "strangers" in name else 90), name


def test_a_target_comes_back_only_in_frames_well_after_those_learned():
    film = [(frame / 30, np.array(frame / 30)) for frame in range(150)]

    for way in (1, -1):
        followed, later = memory._split(film[::way])
        assert np.abs(np.subtract.outer(followed, later)).min() >= 1.0
