"""The spiking cortex at its job."""

from collections import defaultdict

import numpy as np
from matplotlib.patches import Rectangle

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.experiments.published.spiking_vision import MODEL
from cogbot.sim.camouflage.films import CONDITIONS, film
from cogbot.sim.camouflage.finders import FINDERS
from cogbot.sim.camouflage.scores import Score, search
from cogbot.vision.cortex import v1
from cogbot.vision.cortex.finder import CortexFinder
from cogbot.vision.cortex.steady import Steadier


@experiment(MODEL)
def camouflage(run: Run) -> list[Check]:
    """A patch of the background's own texture is found when it moves, though the head turns. A still patch
    is not."""
    finders = {name: make for name, make in FINDERS.items() if name != "MotionFinder"}
    finders["cortex"] = lambda: CortexFinder(run.seed)
    seeds = range(1000 * run.seed, 1000 * run.seed + (6 if run.quick else 40))
    moving: dict[str, Score] = defaultdict(Score)
    still: dict[str, Score] = defaultdict(Score)
    for seed in seeds:
        search(film(CONDITIONS["clear"], seed, 0.9), finders, moving)
    for seed in seeds[: len(seeds) // 4]:
        search(film(CONDITIONS["clear"], seed, 0.9, moving=False), finders, still)

    scene, response, bars = run.panels(3)
    steadier, finder = Steadier(v1.FRAMES), CortexFinder(run.seed)
    shots = list(film(CONDITIONS["clear"], seeds[0], 0.5))
    windows = [steadier.add(shot.stamp, shot.image, shot.view) for shot in shots]
    evidence = [finder.evidence(window) for window in windows if window][-1]
    shown = shots[-1 - v1.FRAMES // 2]
    extent = 0, shown.image.shape[1], shown.image.shape[0], 0
    scene.imshow(shown.image[..., ::-1], extent=extent)
    response.imshow(evidence, extent=extent, cmap="magma", vmin=0)
    for axes, title in ((scene, "a frame, and the patch"), (response, "MT's net motion")):
        axes.set(title=title, xticks=[], yticks=[])
        if shown.truth is not None:
            axes.add_patch(Rectangle(shown.truth[:2], *shown.truth[2:], fill=False, color="cyan"))
    for offset, label, scores in ((-0.2, "moving", moving), (0.2, "still", still)):
        bars.bar(np.arange(len(finders)) + offset, [scores[name].found for name in finders], 0.4, label=label)
    bars.set(xticks=range(len(finders)), xticklabels=[name.replace(" ", "\n", 1) for name in finders])
    bars.set(ylabel="found [%]")
    return [
        Check("found by the cortex [%]", moving["cortex"].found, above=90),
        *(Check(f"found by {name} [%]", moving[name].found) for name in finders if name != "cortex"),
        Check("control: a still patch is found [%]", still["cortex"].found, below=15),
    ]
