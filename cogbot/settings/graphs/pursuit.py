"""Turn a pan-tilt head after a moving target."""

from cogbot.settings.graphs import Graph

GRAPH = Graph(scene="pendulum")
