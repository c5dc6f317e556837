"""The simulated robot, ours or Gazebo's, behind the topics of a real one."""

import contextlib
import math
import time
from pathlib import Path
from typing import TypeVar

import numpy as np
from geometry_msgs.msg import PointStamped, Twist
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.qos import ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, JointState, RegionOfInterest
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Float64MultiArray, Header, String

from cogbot.errors import InputError, unknown
from cogbot.files.clips import find_clips
from cogbot.files.video import read_frames
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.hardware.camera import Camera
from cogbot.nodes import images
from cogbot.nodes.gazebo import Gazebo
from cogbot.nodes.inputs import Mailbox, listen
from cogbot.nodes.messages import to_header, to_point, to_region, to_stamped_point
from cogbot.nodes.node import LATCHED, CogbotNode, Pulse
from cogbot.nodes.transform import BaseTransform
from cogbot.nodes.truth import TruthFile
from cogbot.settings import topics
from cogbot.settings.arguments import target_box
from cogbot.settings.nodes import SimulatorSettings
from cogbot.sim import scenes
from cogbot.sim.base import BaseSpec, Odometry
from cogbot.sim.buses import DEVICES
from cogbot.sim.buses.terminal import Terminal
from cogbot.sim.buses.wire import Wire
from cogbot.sim.camera import Frame
from cogbot.sim.record import Record
from cogbot.sim.robot import Joints, Message, Robot
from cogbot.sim.screen import Footage, Screen
from cogbot.sim.sonar import Echo, SonarSpec
from cogbot.sim.spec import HEADS
from cogbot.sim.world import Scene

AnySimulatorSettings = TypeVar("AnySimulatorSettings", bound=SimulatorSettings)

_FIRST_CLOCK = 1.0  # [s] of simulated time, as 0 means none
_SAME_THING = 0.5  # overlap of the user's box and a clip's first label
_PURSUITS_TURN = 2.0  # [s] for which simulated time waits for pursuit to take a frame
_SHORTEST_SLEEP = 0.0005  # [s]


class SimulatorNode(CogbotNode[AnySimulatorSettings]):
    """Runs a `Robot` in real time. On simulated time it keeps the clock, which waits for pursuit."""

    settings_class = SimulatorSettings
    traffic = "sends frames"
    terminal: Terminal | None = None  # of an emulated servo bus, which then has the head
    _gazebo: Gazebo | None = None
    _camera: Camera | None = None
    _goals: Mailbox | None = None

    def build_scene(self) -> tuple[Scene, BaseSpec | None]:
        """The world, and the base if it needs one."""
        settings = self.settings
        if settings.camera:
            self._camera = Camera(settings.camera)
            return Screen(self._camera.first_image), None
        if settings.scene in scenes.SCENES:
            base = BaseSpec() if settings.scene in scenes.FLOOR_SCENES else None
            return scenes.built_in(settings.scene, seed=settings.seed), base
        path = Path(settings.scene).expanduser()
        if not (path.exists() or path.suffix or "/" in settings.scene):
            raise unknown("scene", settings.scene, scenes.SCENES)
        return Footage(read_frames(path), _footage_boxes(path, target_box(settings.target))), None

    def prepare(self) -> None:
        self._scene, self._base = self.build_scene()
        if self.settings.head == "none" and self._base is None:
            self._base = BaseSpec(head_height=0.0)
        self._sonar = SonarSpec() if self._base and self.settings.sonar else None
        width = self.settings.image_width
        self.head = HEADS[self.settings.sim_head].but(size=(width, width * 3 // 4))
        self._box = target_box(self.settings.target) if self.settings.scene else None
        if self._box is not None and not isinstance(self._scene, Footage):
            Box.checked(self._box, self.head.camera.size)

    def ready(self) -> bool:
        if self.settings.robot != "gazebo":
            return True
        if self._gazebo is None:  # not in `prepare`, whose thread would take Gazebo with it
            self._gazebo = Gazebo(self, self._scene, self.head, self._base, self._sonar)
        return self._gazebo.warm_up()

    def start(self) -> None:
        settings = self.settings
        now = _FIRST_CLOCK if self.on_sim_time else self.now()
        self.robot = (
            self._gazebo.robot
            if self._gazebo
            else Robot(self._scene, self.head, self._base, self._sonar, seed=settings.seed, now=now)
        )
        self.record = Record()  # the truth, from the scene's start, if there is to be a report
        self.scene_started = self._camera_playing = False
        self.frame: Frame | None = None
        self._frames, self._glances = Pulse(), Pulse()
        self._info = _camera_info(self.robot)
        self._images = self.create_publisher(ImageMessage, topics.IMAGE, 1)
        self._infos = self.create_publisher(CameraInfo, topics.CAMERA_INFO, 1)
        if settings.sim_bus != "none":
            self.terminal = Terminal(
                Wire(DEVICES[settings.sim_bus](self.robot)), Path(settings.port), self.now
            )
        elif settings.axes:
            self._joints = self.create_publisher(JointState, topics.JOINT_STATES, 50)
            self._goals = Mailbox(self, Float64MultiArray, topics.HEAD_COMMANDS, self._on_goal, 100)
        if self._base:
            self._odometry = self.create_publisher(OdometryMessage, topics.ODOM, 10)
            self._transform = BaseTransform(self)
            listen(self, Twist, topics.CMD_VEL, self._on_velocity, 1, ReliabilityPolicy.RELIABLE)
        if self._sonar:
            self._echoes = self.create_publisher(PointStamped, topics.POSITION, 1)
        if self._box is not None:
            self._selections = self.create_publisher(RegionOfInterest, topics.SELECT, 1)
        if self.on_sim_time or self._gazebo:
            self._clock_messages = self.create_publisher(Clock, "/clock", 1)
            listen(self, String, topics.GLANCE, lambda _: self._glances.beat(), 1, ReliabilityPolicy.RELIABLE)
        self.create_subscription(String, topics.MODE, self._on_mode, LATCHED)
        self._timer = self.every(_SHORTEST_SLEEP, self._follow_gazebo if self._gazebo else self.step)

    def stop(self) -> None:
        if self.terminal is not None:
            self.terminal.unplug()
        if self.started and self.robot.record is not None:
            TruthFile(self.settings.report).write(self.record)
        if self._gazebo is not None:
            self._gazebo.robot.close()

    def _time_of_message(self) -> float:
        return self.robot.now if self.on_sim_time or self._gazebo else self.arrival()

    @property
    def _pursuits_turn(self) -> bool:
        return self._frames.silence < self._glances.silence < _PURSUITS_TURN

    def step(self) -> None:
        if self._pursuits_turn:
            return
        began, robot = time.monotonic(), self.robot
        if self._goals is not None:
            self._goals.empty()
        self._show_camera()
        now = robot.next_event if self.on_sim_time else self.now()
        if self.on_sim_time:
            self._clock_messages.publish(Clock(clock=to_header(now, "").stamp))
        for message in robot.advance(now):
            self.send(message)
        if robot.scene_time >= robot.scene.duration and self.scene_started:
            self.finish()
        self._sleep(robot.next_event - now - (time.monotonic() - began))

    def _follow_gazebo(self) -> None:
        assert self._gazebo is not None
        if self._gazebo.waits and self._pursuits_turn:
            return
        now = self._gazebo.step()
        if now > self.robot.now:
            if self._goals is not None:
                self._goals.empty()  # before the clock moves on, as they were sent by the old time
            self._clock_messages.publish(Clock(clock=to_header(now, "").stamp))
            for message in self.robot.advance(now):
                self.send(message)
        self._sleep(self._gazebo.rest)

    def _sleep(self, seconds: float) -> None:
        self._timer.timer_period_ns = round(1e9 * max(seconds, _SHORTEST_SLEEP))
        self._timer.reset()

    def send(self, message: Message) -> None:
        if isinstance(message, Frame):
            self._frames.beat()
            self.send_frame(message)
        elif isinstance(message, Joints) and self._goals is not None:
            self.send_joints(message)
        elif isinstance(message, Odometry):
            self.send_odometry(message)
        elif isinstance(message, Echo):
            self._echoes.publish(to_stamped_point(message.stamp, self.settings.odom_frame, message.position))

    def _show_camera(self) -> None:
        if self._camera is None or not isinstance(self._scene, Screen):
            return
        if not self._camera_playing and self._images.get_subscription_count():
            self._camera_playing = True
            self._camera.play()
        if capture := self._camera.take():
            self._scene.show(capture.image)
        elif self._camera.ended:
            self.finish()

    def _on_mode(self, message: String) -> None:
        if not self.scene_started and message.data not in ("calibrating", "halted"):
            self.start_scene()

    def start_scene(self) -> None:
        if self._box is not None and self.frame is not None:
            # This stands in for the user: a box in a file's pixels is somewhere else in the camera's.
            box = self.robot.box_in(self.frame) if isinstance(self._scene, Footage) else Box(*self._box)
            if box is not None:
                self._selections.publish(to_region(box, self.head.camera.size))
        if self.settings.report:
            self.robot.record = self.record
        self.robot.start()
        self.scene_started = True

    def _on_goal(self, message: Float64MultiArray) -> None:
        goal, axes = message.data[::-1] if self.settings.tilt_first else message.data, self.settings.axes
        if len(goal) == len(axes) and all(map(math.isfinite, goal)):
            self.robot.point(self._time_of_message(), (*goal, 0.0)[:2])
        else:
            topic = self.resolve_topic_name(topics.HEAD_COMMANDS)
            self.complain(f"{topic} takes a finite number for {' and '.join(axes)}")

    def _on_velocity(self, message: Twist) -> None:
        self.robot.drive(self._time_of_message(), message.linear.x, message.angular.z)

    def send_frame(self, frame: Frame) -> None:
        self.frame = frame
        self._info.header = to_header(frame.stamp, self.settings.camera_frame)
        self.publish_image(frame.image, self._info.header)
        self._infos.publish(self._info)

    def publish_image(self, image: Image, header: Header) -> None:
        self._images.publish(images.to_message(image, header))

    def send_joints(self, joints: Joints) -> None:
        names = self.settings.each("joint")
        position = list(map(float, joints.position[: len(names)]))
        if self._gazebo is not None:  # RViz draws the wheels too
            names += self._gazebo.robot.wheel_angles
            position += self._gazebo.robot.wheel_angles.values()
        self._joints.publish(JointState(header=to_header(joints.stamp, ""), name=names, position=position))

    def send_odometry(self, odometry: Odometry) -> None:
        header = to_header(odometry.stamp, self.settings.odom_frame)
        message = OdometryMessage(header=header, child_frame_id=self.settings.base_frame)
        pose, twist = message.pose.pose, message.twist.twist
        pose.position = to_point((odometry.x, odometry.y, 0))
        pose.orientation.z, pose.orientation.w = math.sin(odometry.yaw / 2), math.cos(odometry.yaw / 2)
        twist.linear.x, twist.angular.z = float(odometry.speed), float(odometry.turn_rate)
        self._odometry.publish(message)
        self._transform.publish(message)


def _camera_info(robot: Robot) -> CameraInfo:
    (width, height), matrix = robot.head.camera.size, robot.camera_matrix
    info = CameraInfo(width=width, height=height, distortion_model="plumb_bob", d=[0.0] * 5)
    if matrix is not None:
        info.k, info.r = matrix.ravel(), np.eye(3).ravel()
        info.p = np.column_stack([matrix, np.zeros(3)]).ravel()
    return info


def _footage_boxes(path: Path, given: tuple[float, ...] | None) -> Floats:
    """The user's box; and after it, for the score, the labels beside the file if they are of that thing."""
    if given is None:
        return np.zeros((0, 4))
    _, image = next(read_frames(path))
    box = Box.checked(given, (image.shape[1], image.shape[0]))
    with contextlib.suppress(InputError):  # most videos have none
        for clip in find_clips(path.absolute().parent):
            if clip.video.samefile(path) and box.overlap(Box(*clip.boxes[0])) > _SAME_THING:
                return np.vstack([box, clip.boxes[1:]])
    return np.array([box])


NODE = SimulatorNode
