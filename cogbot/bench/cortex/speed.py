"""What the network costs."""

import multiprocessing
import re
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from cogbot.vision.cortex import anatomy, stimuli, v1
from cogbot.vision.cortex.network import FRAME_TIME, Cortex
from cogbot.vision.patch import Singles

_FRAMES = 10  # a second


def film(side: int) -> Singles:
    """Half-coherent dots over bands of colour, which keep every area busy. The first frames fill V1."""
    dots = stimuli.dots(side, v1.FRAMES - 1 + _FRAMES, 0.0, 0.5, np.random.default_rng(0))[..., None]
    bands = np.hstack([stimuli.hue(side, angle)[:, : side // 4] for angle in (0, 90, 180, 270)])
    return dots + np.float32(0.4) * (1 - dots) * bands


def cost(side: int, areas: Iterable[str] = anatomy.NETWORK_2011) -> float:
    """CPU time [s] for a simulated second, with the front end; the least of three."""
    cortex, pictures, costs = Cortex((side, side), areas), film(side), []
    for _ in range(3):
        for picture in pictures[:-_FRAMES]:
            cortex.prime(picture)
        began = time.process_time()
        for picture in pictures[-_FRAMES:]:
            cortex.see(picture)
        costs.append(time.process_time() - began)
    return min(costs)


def peak_memory(side: int) -> float:
    """[MB], of a new process that runs the network and nothing else."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_own_peak_memory, side).result()


def _own_peak_memory(side: int) -> float:
    cost(side)
    # getrusage would give the parent's peak, which a child inherits.
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6


def beside_brian(side: int = 32) -> tuple[float, float, dict[str, tuple[float, float]]]:
    """Our CPU time [s] and Brian2's for a second of the same V1 rates, and each area's mean rates [Hz]."""
    from cogbot.bench.cortex import brian

    cortex = Cortex((side, side))
    frames = [cortex.v1_rates(picture) for picture in film(side)][-_FRAMES:]
    cortex.run(frames[0], FRAME_TIME)  # which compiles
    cortex.reset()
    ours, rates = 0.0, dict.fromkeys(cortex.shapes, 0.0)
    for frame in frames:
        began = time.process_time()
        cortex.run(frame, FRAME_TIME)
        ours += time.process_time() - began
        rates = {area: rate + cortex.counts(area).mean() for area, rate in rates.items()}
    theirs, their_rates = brian.run(cortex, frames, seed=0)
    return ours, theirs, {area: (float(rates[area]), float(their_rates[area])) for area in rates}
