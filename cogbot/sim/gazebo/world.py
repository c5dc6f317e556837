"""A scene and the robot, as files that Gazebo loads."""

import math
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from cogbot.sim.base import BaseSpec
from cogbot.sim.render import Picture
from cogbot.sim.robot import TICK
from cogbot.sim.world import CORNERS, Room, Thing

DESCRIPTION = Path(__file__).with_name("robot.urdf")
CAMERA, JOINTS, ODOMETRY, PAN, TILT, WHEELS = "/camera", "/joints", "/odom", "/pan", "/tilt", "/cmd_vel"
ROBOT_TRUTH = "/robot/truth"
_GLOW = 0.5  # Gazebo's brightest ambient light shows a surface at only a third of its own colour
_FLOOR_TILES = 20  # to each side of the origin
_EVERY_STEP, _NOW_AND_THEN = 2 / TICK, 25.0  # [Hz]


def truth_topic(thing: int) -> str:
    return f"/thing{thing}/truth"


def velocity_topic(thing: int) -> str:
    return f"/thing{thing}/velocity"


def channels(scene: Room) -> dict[str, str]:
    """Each Gazebo topic that a bridge carries, and its kind. An angle or a velocity goes to Gazebo."""
    kinds = {CAMERA: "image", JOINTS: "joints", ODOMETRY: "odometry", ROBOT_TRUTH: "odometry"}
    kinds |= {PAN: "angle", TILT: "angle", WHEELS: "velocity"}
    for index in range(len(scene.things)):
        kinds |= {truth_topic(index): "odometry", velocity_topic(index): "velocity"}
    return kinds


def write_world(folder: Path, scene: Room, image_size: tuple[int, int], real_time_factor: float) -> Path:
    """Without a floor, a scene is laid out about the head, so the robot stands on a stool."""
    robot = ElementTree.parse(DESCRIPTION)
    for tag, pixels in zip(("width", "height"), image_size, strict=True):
        next(robot.iter(tag)).text = str(pixels)
    robot.write(folder / DESCRIPTION.name)
    ground = 0.0 if scene.has_floor else -BaseSpec.head_height
    faces = "".join(_face(folder, f"face{index}", face) for index, face in enumerate(scene.faces))
    things = "".join(_thing(folder, index, thing) for index, thing in enumerate(scene.things))
    path = folder / "world.sdf"
    path.write_text(f"""<?xml version="1.0"?>
<sdf version="1.9"><world name="cogbot">
  <physics name="steps" type="dart">
    <max_step_size>{TICK}</max_step_size><real_time_factor>{real_time_factor}</real_time_factor>
  </physics>
  {_plugin("physics", "Physics")}
  {_plugin("scene-broadcaster", "SceneBroadcaster")}
  {_plugin("sensors", "Sensors", "<render_engine>ogre2</render_engine>")}
  <scene><ambient>1 1 1 1</ambient><shadows>false</shadows><grid>false</grid></scene>
  <light name="lamp" type="directional">
    <direction>0 0 -1</direction><diffuse>0.4 0.4 0.4 1</diffuse><specular>0 0 0 1</specular>
    <cast_shadows>false</cast_shadows>
  </light>
  <model name="room"><static>true</static><link name="link">
    <collision name="ground">
      <pose>0 0 {ground} 0 0 0</pose><geometry><plane><size>200 200</size></plane></geometry>
    </collision>{faces}
  </link></model>{things}
  <include>
    <uri>{escape(str(folder / DESCRIPTION.name))}</uri><pose>0 0 {ground} 0 0 0</pose>
    {_truth(ROBOT_TRUTH, _EVERY_STEP)}
  </include>
</world></sdf>
""")
    return path


def _plugin(file: str, name: str, content: str = "") -> str:
    return f'<plugin filename="gz-sim-{file}-system" name="gz::sim::systems::{name}">{content}</plugin>'


def _truth(topic: str, rate: float) -> str:
    content = f"<odom_topic>{topic}</odom_topic><odom_publish_frequency>{rate}</odom_publish_frequency>"
    return _plugin("odometry-publisher", "OdometryPublisher", f"{content}<dimensions>3</dimensions>")


def _visual(folder: Path, name: str, geometry: str, image: np.ndarray, roll: float = 0.0) -> str:
    cv2.imwrite(str(folder / f"{name}.png"), image)
    return f"""
    <visual name="{name}"><pose>0 0 0 {roll} 0 0</pose><geometry>{geometry}</geometry><material>
      <ambient>1 1 1 1</ambient><diffuse>1 1 1 1</diffuse><specular>0 0 0 1</specular>
      <emissive>{_GLOW} {_GLOW} {_GLOW} 1</emissive>
      <pbr><metal>
        <albedo_map>{name}.png</albedo_map><emissive_map>{name}.png</emissive_map>
        <metalness>0</metalness><roughness>1</roughness>
      </metal></pbr>
    </material></visual>"""


def _face(folder: Path, name: str, face: Picture) -> str:
    """As a mesh, since no other shape can repeat its texture."""
    corners = (2 * CORNERS - 1) * _FLOOR_TILES if face.texture.tiled else CORNERS
    normal = np.cross(face.placement[1], face.placement[0])
    rows = [("v", point) for point in face.at(corners)] + [("vt", (u, 1 - v)) for u, v in corners]
    rows.append(("vn", normal / np.linalg.norm(normal)))
    lines = [" ".join([key, *(f"{number:f}" for number in numbers)]) for key, numbers in rows]
    (folder / f"{name}.obj").write_text("\n".join([*lines, "f 1/1/1 3/3/1 2/2/1", "f 2/2/1 3/3/1 4/4/1\n"]))
    return _visual(folder, name, f"<mesh><uri>{name}.obj</uri></mesh>", face.texture.image)


def _thing(folder: Path, index: int, thing: Thing) -> str:
    """A weightless ball or post that passes through everything, at whatever velocity it is given.

    It is painted in level bands, so that it looks the same from every side, as the scene's thing does.
    """
    radius, image = f"<radius>{thing.size[0] / 2}</radius>", thing.texture.image
    bands = np.repeat(image[:, [image.shape[1] // 2]], image.shape[1], axis=1)
    if thing.upright:
        shape, roll = f"<cylinder>{radius}<length>{thing.size[1]}</length></cylinder>", 0.0
    else:
        shape, roll = f"<sphere>{radius}</sphere>", math.pi / 2  # Gazebo's sphere has its poles along y
    visual = _visual(folder, f"thing{index}", shape, bands, roll)
    return f"""
  <model name="thing{index}">
    <pose>{" ".join(map(str, thing.centre(0.0)))} 0 0 0</pose>
    <link name="link"><gravity>false</gravity>{visual}</link>
    {_plugin("velocity-control", "VelocityControl", f"<topic>{velocity_topic(index)}</topic>")}
    {_truth(truth_topic(index), _NOW_AND_THEN if index else _EVERY_STEP)}
  </model>"""
