"""Learn from reward what to approach and what to back away from."""

from cogbot.nodes.launching import describe


def generate_launch_description():
    return describe("behave")
