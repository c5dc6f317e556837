"""Forecast a target's path, and drive to where it will be."""

from dataclasses import dataclass

from cogbot.settings import topics
from cogbot.settings.declaration import setting
from cogbot.settings.graphs import Graph
from cogbot.settings.nodes import DriverSettings


@dataclass(frozen=True)
class InterceptSettings(DriverSettings):
    node = "intercept"

    guidance: str = setting(
        "meeting-point",
        "The law that steers the base.",
        choices=("meeting-point", "pure-pursuit", "constant-bearing", "proportional-navigation"),
    )
    stand_off: float = setting(
        0.4, "From the base's centre to the target's, which it does not close.", unit="m", within=(0, 100)
    )
    max_acceleration: float = setting(0.5, "That the base achieves.", unit="m/s^2", within=(0.01, 50))
    max_turn_acceleration: float = setting(3.0, "That the base achieves.", unit="rad/s^2", within=(0.01, 100))
    base_delay: float = setting(0.1, "From `cmd_vel` to the wheels' first response.", unit="s", within=(0, 1))
    forecast_horizon: float = setting(2.0, "The length of `target/forecast`.", unit="s", within=(0.1, 10))


GRAPH = Graph(
    scene="circling",
    controllers=(InterceptSettings,),
    own_topics=topics.INTERCEPT,
    simulated_defaults={
        "sonar": True,
        "camera_position": (0.0, 0.0, 0.4),
        "max_speed": 1.0,
        "max_turn_rate": 3.0,
        "max_acceleration": 2.0,
        "max_turn_acceleration": 12.0,
        "base_delay": 0.07,
        "stand_off": 0.3,
    },
)
