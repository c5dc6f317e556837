"""Learn from reward what to approach and what to back away from."""

import math
from dataclasses import dataclass

from cogbot.errors import unknown
from cogbot.settings.arguments import Arguments
from cogbot.settings.declaration import setting
from cogbot.settings.graphs import Graph
from cogbot.settings.nodes import DriverSettings, PursuitSettings, SimulatorSettings
from cogbot.settings.topics import Topic

LESIONS = ("vta", "raphe", "basal_forebrain")

REWARD = Topic("reward", "std_msgs/Float32", "in", "Above 0 good, below 0 bad, for what has attention.")
ACTION = Topic("behaviour/action", "std_msgs/String", "out", "Latched: `explore`, `find` or `flee`.")
MODULATORS = Topic(
    "behaviour/modulators",
    "std_msgs/Float32MultiArray",
    "out",
    "[dopamine, serotonin, acetylcholine], each 0 to 1.",
)


@dataclass(frozen=True)
class BehaveSettings(DriverSettings):
    node = "behave"

    robot: str = PursuitSettings.like("robot")
    state_dir: str = Arguments.like("state_dir")
    camera_position: tuple[float, float, float] = PursuitSettings.like("camera_position")
    camera_pitch: float = PursuitSettings.like("camera_pitch")
    target_height: float = PursuitSettings.like("target_height")
    stand_off: float = setting(0.6, "How far from a good thing the base stops.", unit="m", within=(0.1, 10))
    braking: float = setting(0.5, "The base's, as an approach plans on it.", unit="m/s²", within=(0.05, 20))
    look_down: float = setting(0.0, "The head's tilt while it looks about.", unit="rad", within=(-1.5, 1.5))
    lesions: str = setting("", f"Areas to silence, with commas between: {', '.join(LESIONS)}.")

    def __post_init__(self) -> None:
        for area in self.lesioned:
            if area not in LESIONS:
                raise unknown("lesion", area, LESIONS)

    @property
    def lesioned(self) -> list[str]:
        return self.lesions.lower().replace(",", " ").split()


@dataclass(frozen=True)
class ArenaSettings(SimulatorSettings):
    node = "arena"

    teacher: bool = setting(True, "Whether the arena's teacher sends rewards.")
    reversal: float = setting(
        0.0, "When the arena's good and bad things swap; 0 is never.", unit="s", within=(0, math.inf)
    )


GRAPH = Graph(
    scene="arena",
    controllers=(BehaveSettings,),
    own_topics=(REWARD, ACTION, MODULATORS),
    defaults={"target": "none"},
    simulated_defaults={
        "camera_position": (0.0, 0.0, 0.4),
        "max_speed": 0.7,
        "max_turn_rate": 2.0,
        "braking": 2.0,
        "look_down": 0.12,
    },
    simulator=ArenaSettings,
)
