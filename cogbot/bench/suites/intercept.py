"""The meeting point beside the classic laws, all with the same forecaster and delay compensation."""

from collections.abc import Iterator

import numpy as np

from cogbot.behaviour.intercept import LAWS, Interceptor
from cogbot.bench.figure import Data, Figure
from cogbot.bench.forecasting import chases
from cogbot.forecast import ALL, KINEMATIC, Forecaster
from cogbot.geometry.arrays import Floats
from cogbot.parallel import on_all_cores

CHASES = 200


def _time_to_catch(seed: int, law: str, members: frozenset[str]) -> float:
    interceptor = Interceptor(chases.guidance(law), Forecaster(members=members))
    return chases.time_to_catch(chases.draw_chase(seed), interceptor)


def _times(law: str, members: frozenset[str] = ALL) -> Floats:
    return np.array([*on_all_cores(_time_to_catch, ((seed, law, members) for seed in range(CHASES)), law)])


def _missed(times: Floats) -> float:
    return float(np.isinf(times).sum())


def run(data: Data) -> Iterator[Figure]:
    ours = _times(LAWS[0])
    baselines = {law: _times(law) for law in LAWS[1:]}
    for law, times in baselines.items():
        yield Figure(f"misses in {CHASES} chases, by {law}", "count", _missed(ours), _missed(times), law)
        both = np.isfinite(ours + times)
        yield Figure(
            f"time to catch, by {law}", "s", ours[both].mean(), times[both].mean(), f"{law}, where both catch"
        )
    for index, kind in enumerate(chases.KINDS):
        these = slice(index, None, len(chases.KINDS))
        fewest, law = min((_missed(times[these]), law) for law, times in baselines.items())
        yield Figure(f"misses of {kind} targets", "count", _missed(ours[these]), fewest, law)
    for name, members in (("its reservoir", ALL - {"reservoir"}), ("anticipation", KINEMATIC)):
        without = _missed(_times(LAWS[0], members))
        yield Figure(
            f"misses, with and without {name}", "count", _missed(ours), without, f"cogbot without {name}"
        )
