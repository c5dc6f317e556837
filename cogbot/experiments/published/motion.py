"""Perrinet, Masson and Khoei: what follows from predicting that things move smoothly."""

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.experiments.movies import FRAMES, Movie, Viewing, watch
from cogbot.geometry.arrays import Floats
from cogbot.vision.condensation import local_velocity

MODEL = "motion"


def _direction(velocities: Floats) -> Floats:
    """[°] away from the true one, which is along x."""
    return np.degrees(np.abs(np.arctan2(velocities[..., 1], velocities[..., 0])))


@experiment(MODEL)
def slow_prior(run: Run) -> list[Check]:
    """With a prior for slow motion, a faint pattern looks slower, and turns towards its edges' normals."""
    normals = np.array([(np.cos(angle), np.sin(angle)) for angle in np.radians([40, 60])])

    def percepts(contrasts: Floats, slowness: float) -> Floats:
        return np.array([local_velocity(c * normals, -c * normals[:, 0], slowness) for c in contrasts])

    speeds, directions = run.panels(2)
    contrasts = np.geomspace(0.01, 1, 50)
    for label, slowness in (("slow prior", 0.01), ("flat prior", 0)):
        speeds.semilogx(contrasts, np.hypot(*percepts(contrasts, slowness).T), label=label)
        directions.semilogx(contrasts, _direction(percepts(contrasts, slowness)), label=label)
    speeds.set(xlabel="contrast", ylabel="speed seen, over the true one")
    directions.set(xlabel="contrast", ylabel="error of direction [°]")
    seen = percepts(np.array([1, 0.1, 0.02]), 0.01)
    return [
        Check("least fall of speed at a step of contrast", -np.diff(np.hypot(*seen.T)).max(), above=0),
        Check("error at contrast 1 [°]", float(_direction(seen[0])), below=1),
        Check("error at contrast 0.02 [°]", float(_direction(seen[2])), above=25),
        Check("control: bias with a flat prior", np.abs(percepts(contrasts, 0) - (1, 0)).max(), below=1e-6),
    ]


@experiment(MODEL)
def aperture(run: Run) -> list[Check]:
    """A slanted line first seems to move along its normal, and then in its true direction."""
    line = Movie(midway=0.5, shown=range(FRAMES), line=True, white_noise=True)
    predicted, unpredicted = (watch(run, line, 60, prediction).velocity for prediction in ("motion", "none"))
    axes = run.panels(1)
    for label, velocity in (("motion-based prediction", predicted), ("no prediction", unpredicted)):
        axes.plot(
            50 * np.arange(12) + 20, _direction(velocity.reshape(12, 5, 2).mean(axis=1)), "o-", label=label
        )
    axes.axhline(45, color="0.5", linestyle=":", label="the line's normal")
    axes.set(xlabel="time [ms]", ylabel="error of direction [°]", ylim=(0, 75))
    return [
        Check("error in frames 0-4 [°]", float(_direction(predicted[:5].mean(axis=0))), above=25),
        Check("error in frames 40-59 [°]", float(_direction(predicted[40:].mean(axis=0))), below=8),
        Check("control: with no prediction [°]", float(_direction(unpredicted[40:].mean(axis=0))), above=20),
        Check("control: its speed along x", unpredicted[40:, 0].mean(), below=0.1),
    ]


def _regimes(viewing: Viewing) -> Floats:
    """The shares of trials with no tracking, true tracking and false tracking."""
    vague = viewing.trials.spread[:, 40:].mean(axis=1) > 0.3
    right = np.abs(viewing.trials.position - viewing.movie.path[:50])[:, 40:].mean(axis=1) < 0.1
    return np.mean([vague, ~vague & right, ~vague & ~right], axis=1)


@experiment(MODEL)
def tracking_regimes(run: Run) -> list[Check]:
    """A vague prediction does not track, a middling one tracks truly, and an over-precise one is sure but
    wrong."""
    dot, never = Movie(midway=0.5, shown=range(FRAMES), white_noise=True), range(FRAMES)
    viewings = {f"x {blur:g}": watch(run, dot, 50, blur=blur, unchallenged=never) for blur in (100, 3, 0.1)}
    viewings["no prediction"] = watch(run, dot, 50, "none", unchallenged=never)
    shares, axes = np.array([_regimes(viewing) for viewing in viewings.values()]), run.panels(1)
    for regime, label in enumerate(("no tracking", "true tracking", "false tracking")):
        axes.bar(list(viewings), shares[:, regime], bottom=shares[:, :regime].sum(axis=1), label=label)
    axes.set(xlabel="noise of the prediction", ylabel="share of trials", ylim=(0, 1.35))
    return [
        Check("vague: trials with no tracking", shares[0, 0], above=0.5),
        Check("middling: with true tracking", shares[1, 1], above=0.5),
        Check("over-precise: with false tracking", shares[2, 2], above=0.5),
        Check("control: true tracking with no prediction", shares[3, 1], below=0.01),
    ]


@experiment(MODEL)
def blank(run: Run) -> list[Check]:
    """While a dot is hidden the estimate carries on, and it has the dot's speed soon after its return."""
    dot = Movie(midway=0.2, shown=range(FRAMES), hidden=range(40, 55), white_noise=True)
    motion, position = (
        watch(run, dot, 70, kind, unchallenged=range(39, 55)) for kind in ("motion", "position")
    )
    left, right = run.panels(2)
    motion.draw(left, "motion-based prediction", motion.source)
    position.draw(right, "position only", position.source)
    return [
        Check("error at the blank's end", abs(motion.lead(motion.source)[54]), below=0.05),
        Check("speed 7 frames later", motion.velocity[61, 0], above=0.7),
        Check("control: error with position only", abs(position.lead(position.source)[54]), above=0.25),
    ]
