"""Turn a pan-tilt head after a moving target."""

from cogbot.nodes.launching import describe


def generate_launch_description():
    return describe("pursuit")
