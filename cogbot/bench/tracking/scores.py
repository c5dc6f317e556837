"""One tracker's pass through one film, and what it scores."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cogbot.bench.tracking.films import Shot
from cogbot.bench.tracking.peers import Start
from cogbot.geometry.arrays import Floats

_THRESHOLDS = np.linspace(0, 1, 21)
_ON_IT = 0.3  # overlap
_IN_VIEW, _HIDDEN = 0.1, 0.9  # cover; in between, either answer is fair


@dataclass(frozen=True)
class Pass:
    """A value for each frame that has a truth."""

    times: Floats  # [s]
    overlaps: Floats
    decoy_overlaps: Floats
    covers: Floats
    seen: Floats  # 0 or 1
    cpu: float  # [s] in the tracker alone, its start included

    @classmethod
    def of(cls, start: Start, shots: Iterable[Shot]) -> "Pass":
        follow, cpu, rows = None, 0.0, []
        for shot in shots:
            began = time.process_time()
            if follow is not None:
                box, seen = follow(shot.time, shot.image)
            elif shot.box is not None:
                follow, box, seen = start(shot.time, shot.image, shot.box), shot.box, True
            cpu += time.process_time() - began
            if shot.box is not None:
                on_decoy = box.overlap(shot.decoy) if shot.decoy else 0.0
                rows.append((shot.time, box.overlap(shot.box), on_decoy, shot.cover, seen))
        times, overlaps, decoy_overlaps, covers, seens = np.array(rows).T
        return cls(times, overlaps, decoy_overlaps, covers, seens, cpu)

    @property
    def success(self) -> float:
        """The area under the curve of frames above each overlap."""
        return float((self.overlaps[:, None] > _THRESHOLDS).mean())

    @property
    def verdicts(self) -> np.ndarray:
        """Whether "seen" or "not seen" was right, in each frame where one of them clearly is."""
        clear = (self.covers <= _IN_VIEW) | (self.covers >= _HIDDEN)
        return ((self.covers <= _IN_VIEW) == (self.seen > 0))[clear]

    @property
    def recovery(self) -> float | None:
        """[s] from the target's return until it is seen where it is; None if it never left and returned."""
        gone = np.flatnonzero(self.covers > _IN_VIEW)
        if not gone.size or self.times[-1] - self.times[gone[-1]] < 0.6:
            return None
        back = gone[-1] + 1
        found = np.flatnonzero((self.overlaps[back:] > _ON_IT) & (self.seen[back:] > 0))
        return float(self.times[back + found[0]] - self.times[back]) if found.size else math.inf

    @property
    def fooled(self) -> bool:
        return bool(((self.decoy_overlaps > 0.5) & (self.overlaps < 0.1) & (self.seen > 0)).any())
