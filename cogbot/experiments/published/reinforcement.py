"""Dopamine, bees and a maze."""

from collections.abc import Callable

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.geometry.arrays import Floats
from cogbot.neurons.reinforcement import Actor, ActorCritic, RewardPredictor

MODEL = "reinforcement"


@experiment(MODEL)
def td_dopamine(run: Run) -> list[Check]:
    """With training, the prediction error moves from the reward to its cue. It dips when the reward is
    withheld."""
    cue, reward = np.eye(250)[[100, 200]]
    predictor = RewardPredictor(len(cue), rate=0.2)
    errors = np.array([predictor.trial(cue, reward) for _ in range(2000)])
    withheld = predictor.trial(cue, 0 * reward)
    course, trials = run.panels(2)
    course.imshow(errors, aspect="auto", origin="lower", vmin=0, vmax=0.2, interpolation="nearest")
    course.set(title="prediction error", xlabel="step", ylabel="trial")
    for label, error in (("first trial", errors[0]), ("last trial", errors[-1]), ("withheld", withheld)):
        trials.plot(error, label=label, linestyle=":" if label == "withheld" else "-")
    trials.set(xlabel="step (cue at 100, reward at 200)", ylabel="prediction error")
    return [
        Check("error left at the reward", abs(errors[-1, 200]), below=0.1),
        Check("error on the step into the cue", errors[-1, 99], above=0.9),
        Check("error at a withheld reward", withheld[200], below=-0.9),
        Check("control: error at the reward, first trial", errors[0, 200], above=0.9),
    ]


def _forage(direct: bool, greed: float, random: np.random.Generator) -> Floats:
    """Whether each of a bee's 200 visits is to the richer flower. The flowers swap half-way."""
    bee, field, right = Actor(2, rate=0.1, greed=greed), np.ones(1), np.zeros(200)
    for visit in range(200):
        flower = bee.choose(field, random)
        right[visit] = flower == (visit < 100)
        nectar = 2 * (1 + right[visit]) * (random.random() < 0.5)
        if direct:
            bee.learn_policy(field, flower, nectar - 1.5)
        else:
            bee.learn_value(field, flower, nectar)
    return right


@experiment(MODEL)
def bee_bandit(run: Run) -> list[Check]:
    """A bee that explores (beta = 1) follows a swap of the flowers. One that exploits (beta = 50) sticks.
    The direct actor is slower to follow than the indirect one."""
    random, axes = np.random.default_rng(run.seed), run.panels(1)
    late = []
    for direct, greed in ((False, 1), (False, 50), (True, 1)):
        right = np.mean([_forage(direct, greed, random) for _ in range(100 if run.quick else 500)], axis=0)
        axes.plot(right, label=f"{'direct' if direct else 'indirect'}, beta = {greed}")
        late.append((right[75:100].mean(), right[175:].mean()))
    axes.set(xlabel="visit", ylabel="share at the richer flower", ylim=(0, 1))
    exploring, exploiting, direct_actor = late
    return [
        Check("indirect, beta 1: right before the swap", exploring[0], above=0.65),
        Check("indirect, beta 1: right after it", exploring[1], above=0.65),
        Check("control: beta 50, right after it", exploiting[1], below=0.62),
        Check("direct, beta 1: right before the swap", direct_actor[0], above=0.85),
        Check("direct, beta 1: right after it", direct_actor[1], below=0.5),
    ]


def _run_maze(greed: float, watch: Callable[[ActorCritic], Floats], random: np.random.Generator) -> Floats:
    """What `watch` sees after each of 100 trials. Action 0 is left."""
    rat, places, seen = ActorCritic(3, 2, greed=greed), np.eye(3), []
    food = {1: (0.0, 5.0), 2: (2.0, 0.0)}
    for _ in range(100):
        first = rat.actor.choose(places[0], random)
        rat.learn(places[0], first, 0.0, places[1 + first])
        second = rat.actor.choose(places[1 + first], random)
        rat.learn(places[1 + first], second, food[1 + first][second], np.zeros(3))
        seen.append(watch(rat))
    return np.array(seen)


@experiment(MODEL)
def actor_critic_maze(run: Run) -> list[Check]:
    """The actor learns to go left at A and right at B, for the largest reward. Under random choice, the
    critic learns each place's mean reward: 1.75, 2.5 and 1."""
    random, rats = np.random.default_rng(run.seed), range(50 if run.quick else 200)
    left = np.mean(
        [_run_maze(1, lambda rat: rat.actor.chances(np.eye(3))[:, 0], random) for _ in rats], axis=0
    )
    values = np.mean([_run_maze(0, lambda rat: rat.values.copy(), random) for _ in rats], axis=0)
    actor, critic = run.panels(2)
    for place, name in enumerate("ABC"):
        actor.plot(left[:, place], label=name)
        critic.plot(values[:, place], label=name)
    actor.set(title="learning to choose", xlabel="trial", ylabel="chance of going left")
    critic.set(title="choosing at random", xlabel="trial", ylabel="value")
    return [
        Check("left at A", left[-1, 0], above=0.8),
        Check("right at B", 1 - left[-1, 1], above=0.8),
        *(
            Check(f"control: value of {name} under random choice", value, 0.9 * mean, 1.1 * mean)
            for name, value, mean in zip("ABC", values[30:].mean(axis=0), (1.75, 2.5, 1.0), strict=True)
        ),
    ]
