"""Learning from reward: how few rewards it takes, how well it carries over, and what it costs."""

from collections.abc import Iterator

from cogbot.behaviour.find_flee.behaviour import warm_up
from cogbot.bench.figure import Data, Figure, leave_out
from cogbot.bench.find_flee import colours, footage, lookalikes, reward, speed


def run(data: Data) -> Iterator[Figure]:
    warm_up()
    yield from speed.models()
    yield from colours.run()
    yield from lookalikes.run()
    if data.clips:
        yield from footage.run(data.clips)
    else:
        leave_out("the trials on real things", "they need --clips")
    yield from reward.run()
    yield from speed.graph()
