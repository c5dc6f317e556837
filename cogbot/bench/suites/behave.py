"""Learning from reward: how few rewards it takes, how well it carries over, and what it costs."""

import sys
from collections.abc import Iterator

from cogbot.behaviour.find_flee.behaviour import warm_up
from cogbot.bench.figure import Data, Figure
from cogbot.bench.find_flee import colours, footage, lookalikes, reward, speed


def run(data: Data) -> Iterator[Figure]:
    warm_up()
    yield from speed.models()
    yield from colours.run()
    yield from lookalikes.run()
    if data.clips:
        yield from footage.run(data.clips)
    else:
        print("cogbot: the trials on real things are left out, as they need --clips", file=sys.stderr)
    yield from reward.run()
    yield from speed.graph()
