"""Learning from the error in predicted reward."""

from typing import TypeVar

import numpy as np

from cogbot.geometry.arrays import Floats

Values = TypeVar("Values", float, Floats)


def td_error(reward: Values, next_value: Values, value: Values, discount: float = 1.0) -> Values:
    """The temporal-difference error, which dopamine is thought to carry."""
    return reward + discount * next_value - value


class RewardPredictor:
    """TD learning over a trial: V(t) = sum_k w(k) u(t - k), and w(k) += rate delta(t) u(t - k)."""

    def __init__(self, steps: int, rate: float) -> None:
        self.weights = np.zeros(steps)
        self._rate = rate

    def trial(self, stimulus: Floats, reward: Floats) -> Floats:
        """Learns from one trial, and returns the error at each step."""
        steps = len(self.weights)
        value = np.convolve(stimulus, self.weights)[:steps]
        error = td_error(reward, np.append(value[1:], 0.0), value)
        self.weights += self._rate * np.correlate(error, stimulus, "full")[steps - 1 :]
        return error


class Actor:
    """Chooses with P(a) = softmax(greed m_a). The preferences m are linear in the state's features.

    The features may be one-hot states or place cells; a bandit has the single feature 1.
    """

    def __init__(self, actions: int, rate: float, greed: float = 1.0, features: int = 1) -> None:
        self.weights = np.zeros((features, actions))
        self._rate, self._greed = rate, greed

    def chances(self, state: Floats) -> Floats:
        preferences = self._greed * (state @ self.weights)
        odds = np.exp(preferences - preferences.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def choose(self, state: Floats, random: np.random.Generator) -> int:
        return int(np.searchsorted(np.cumsum(self.chances(state))[:-1], random.random()))

    def learn_value(self, state: Floats, action: int, reward: float) -> None:
        """The indirect actor: m_a follows the mean reward of action a."""
        self.weights[:, action] += self._rate * (reward - state @ self.weights[:, action]) * state

    def learn_policy(self, state: Floats, action: int, advantage: float) -> None:
        """The direct actor: m_b += rate ([a = b] - P(b)) advantage, the gradient of the mean reward."""
        surprise = -self.chances(state)
        surprise[action] += 1
        self.weights += self._rate * advantage * np.outer(state, surprise)


class ActorCritic:
    """A direct actor whose advantage is a critic's TD error."""

    def __init__(self, features: int, actions: int, rate: float = 0.5, greed: float = 1.0) -> None:
        self.actor = Actor(actions, rate, greed, features)
        self.values = np.zeros(features)
        self._rate = rate

    def learn(self, state: Floats, action: int, reward: float, next_state: Floats) -> None:
        """A trial ends in the state of all zeros."""
        error = td_error(reward, float(next_state @ self.values), float(state @ self.values))
        self.values += self._rate * error * state
        self.actor.learn_policy(state, action, error)
