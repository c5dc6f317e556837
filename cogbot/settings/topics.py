"""The names of topics and services. Each can be remapped by giving it as an argument."""


class Topic(str):
    """A name that knows its type and what it is for."""

    kind: str
    way: str  # "in", "out", "service", or "inner" between cogbot's own nodes
    meaning: str

    def __new__(cls, name: str, kind: str, way: str, meaning: str) -> "Topic":
        topic = super().__new__(cls, name)
        topic.kind, topic.way, topic.meaning = kind, way, meaning
        return topic


IMAGE = Topic("camera/image_raw", "sensor_msgs/Image", "in", "Frames, at any QoS.")
COMPRESSED = Topic(
    "camera/image_raw/compressed",
    "sensor_msgs/CompressedImage",
    "in",
    "JPEG or PNG frames, used while nothing publishes raw ones. It follows a remap of the raw topic.",
)
CAMERA_INFO = Topic("camera/camera_info", "sensor_msgs/CameraInfo", "in", "The lens. Optional.")
JOINT_STATES = Topic("joint_states", "sensor_msgs/JointState", "in", "The head's encoders. Optional.")
HEAD_COMMANDS = Topic(
    "forward_position_controller/commands", "std_msgs/Float64MultiArray", "out", "The goal, [pan, tilt]."
)
HEAD_TRAJECTORY = Topic(
    "head_controller/joint_trajectory",
    "trajectory_msgs/JointTrajectory",
    "out",
    "The same goal, for heads that take only this.",
)
SELECT = Topic(
    "target/select",
    "sensor_msgs/RegionOfInterest",
    "in",
    "Follow this box of the newest frame. Zero size means the thing at that point.",
)
SELECT_STAMPED = Topic(
    "target/select_stamped",
    "geometry_msgs/PolygonStamped",
    "in",
    "The same as two corners, in the frame with the header's stamp. The live page sends this.",
)
RELEASE = Topic("target/release", "std_msgs/Empty", "in", "Drop the target.")
OFFER = Topic(
    "target/offer",
    "geometry_msgs/PolygonStamped",
    "inner",
    "Moving things that the cortex found, strongest first: two corners of each, with their frame's stamp.",
)
LOOK = Topic(
    "pursuit/look",
    "geometry_msgs/Vector3Stamped",
    "in",
    "The direction to face while there is no target, in the odometry or base frame.",
)
DETECTIONS = Topic(
    "detections", "vision_msgs/Detection2DArray", "in", "Your own detector. Optional; needs `vision_msgs`."
)
MODE = Topic(
    "pursuit/mode",
    "std_msgs/String",
    "out",
    "Latched: `calibrating`, `idle`, `tracking`, `coasting`, `searching` or `halted`.",
)
PURSUIT_ENABLE = Topic("pursuit/enable", "std_srvs/SetBool", "service", "False holds the head still.")
BOX = Topic("target/box", "sensor_msgs/RegionOfInterest", "out", "The target in the newest frame, if seen.")
TARGET_IMAGE = Topic(
    "target/image", "sensor_msgs/Image", "out", "That frame with the target drawn, while someone listens."
)
SEEN = Topic("target/seen", "geometry_msgs/PointStamped", "out", "Where the camera places the target.")
NAME = Topic(
    "target/name",
    "std_msgs/String",
    "out",
    "Latched: which known target is being followed. Empty for none, or for a stranger in its first second.",
)
GLANCE = Topic(
    "pursuit/glance",
    "std_msgs/String",
    "inner",
    "What pursuit made of each frame, as JSON. Its silence stops the base.",
)
ODOM = Topic("odom", "nav_msgs/Odometry", "in", "The base, if there is one.")
DIAGNOSTICS = Topic(
    "/diagnostics", "diagnostic_msgs/DiagnosticArray", "out", "Rates, measured delays and faults, at 1 Hz."
)
PURSUIT = (
    *(IMAGE, COMPRESSED, CAMERA_INFO, JOINT_STATES, HEAD_COMMANDS, HEAD_TRAJECTORY, SELECT, RELEASE, LOOK),
    *(DETECTIONS, MODE, PURSUIT_ENABLE, BOX, TARGET_IMAGE, SEEN, NAME, OFFER, GLANCE, ODOM, DIAGNOSTICS),
)

MARKERS = Topic("markers", "visualization_msgs/MarkerArray", "out", "For RViz, with `show_markers:=true`.")
WATCHING = (SELECT_STAMPED, MARKERS)

CMD_VEL = Topic("cmd_vel", "geometry_msgs/Twist or TwistStamped", "out", "Whichever the base subscribes to.")
DRIVE_ENABLE = Topic("drive/enable", "std_srvs/SetBool", "service", "False stops the base until true.")
DRIVE_REQUEST = Topic("drive/request", "geometry_msgs/Twist", "inner", "What a controller asks of the base.")
DRIVE_MOVING = Topic(
    "drive/moving", "std_msgs/Bool", "inner", "The dead-man's heartbeat: whether it has the base in motion."
)
SWIVEL_GOAL = Topic(
    "swivel/goal",
    "std_msgs/Float64MultiArray",
    "inner",
    "With `head:=none`, the heading to turn the base to.",
)
SWIVEL_REQUEST = Topic(
    "swivel/request", "geometry_msgs/Twist", "inner", "With `head:=none`, a controller's `drive/request`."
)
BASE = (CMD_VEL, DRIVE_ENABLE, DRIVE_REQUEST, DRIVE_MOVING, SWIVEL_GOAL, SWIVEL_REQUEST)

POSITION = Topic(
    "target/position",
    "geometry_msgs/PointStamped",
    "in",
    "The target from any other sensor, in the odometry or base frame. Replaces `target/seen` while fresh.",
)
FORECAST = Topic("target/forecast", "nav_msgs/Path", "out", "Where it will be; each pose has its time.")
MEETING = Topic("intercept/point", "geometry_msgs/PointStamped", "out", "Where and when to meet it.")
INTERCEPT = (POSITION, FORECAST, MEETING)
