"""Forecast a target's path, and drive to where it will be."""

from cogbot.nodes.launching import describe


def generate_launch_description():
    return describe("intercept")
