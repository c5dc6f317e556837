# Copy this file, uncomment what you change, and run `cogbot run intercept params_file:=FILE`.
# Written by `make reference` from the declarations in cogbot/settings.
/**:
  ros__parameters:

    ## The frame that the head stands on.
    # base_frame: "base_link"

    ## The frame of `odom`, in which targets are placed on a moving base.
    # odom_frame: "odom"

    ## The joint that turns left.
    # pan_joint: "pan_joint"

    ## The joint that turns down.
    # tilt_joint: "tilt_joint"

    ## Send [tilt, pan], for a controller that lists its joints so.
    # tilt_first: false

    ## What looks for moving things: the spiking cortex as a node, or frame differencing within pursuit.
    ## `auto` is the cortex for `target:=auto`, and differencing otherwise.
    # finder: "auto"

    ## The lowest and highest goal: 75°, or 45° on a servo bus. [rad]
    # pan_limits: [-1.3089, 1.3089]

    ## The lowest and highest goal: 45°, or 30° on a servo bus. [rad]
    # tilt_limits: [-0.7853, 0.7853]

    ## The fastest that a goal may move. [rad/s]
    # head_speed: 5.2359

    ## Of the base. [rad/s]
    # max_turn_rate: 1.0

    ## Of head goals, counted from each frame's own. [Hz]
    # command_rate: 90.0

    ## Predict across the loop's delay.
    # delay_compensation: true

    ## Learn motion that repeats.
    # anticipation: true

    ## How a target that comes back is recognised.
    # memory: "lookup"

    ## Follow only detections of this `class_id`.
    # detection_class: ""

    ## Follow only the detection with this `id`.
    # detection_id: ""

    ## Of the head's pivot: forward and left of the base frame, and above the floor. A height above 0 gives
    ## the range of things on the floor. [m]
    # camera_position: [0.0, 0.0, 0.0]

    ## How far the camera looks down when the tilt joint reads zero. [rad]
    # camera_pitch: 0.0

    ## The target's own height. Above 0, range comes from its size. [m]
    # target_height: 0.0

    ## Where `target/seen` puts a target of unknown range; 0 publishes nothing then. Graphs that drive
    ## default to 0. [m]
    # assumed_range: 0.0

    ## Of the base. [m/s]
    # max_speed: 0.2

    ## Silence of frames, odometry or decisions that stops the base. [s]
    # stale_after: 0.25

    ## Whether `cmd_vel` is TwistStamped. `auto` reads the type that the base subscribes to.
    # enable_stamped_cmd_vel: "auto"

    ## Start no dead-man, as `cogbot node deadman` runs on the robot.
    # remote_deadman: false

    ## The law that steers the base.
    # guidance: "meeting-point"

    ## From the base's centre to the target's, which it does not close. [m]
    # stand_off: 0.4

    ## That the base achieves. [m/s^2]
    # max_acceleration: 0.5

    ## That the base achieves. [rad/s^2]
    # max_turn_acceleration: 3.0

    ## From `cmd_vel` to the wheels' first response. [s]
    # base_delay: 0.1

    ## The length of `target/forecast`. [s]
    # forecast_horizon: 2.0

    ## Put the simulated head behind an emulated servo bus, and drive it with that bus's real driver.
    # sim_bus: "none"

    ## 0 is the factory's: 57600 for Dynamixel, 1000000 for Feetech.
    # baud: 0

    ## Of a Dynamixel or Feetech servo.
    # pan_id: 1

    ## Of a Dynamixel or Feetech servo.
    # tilt_id: 2

    ## That servo's position when the head faces ahead.
    # pan_centre: 2048

    ## That servo's position when the head is level.
    # tilt_centre: 2048

    ## Of a Maestro.
    # pan_channel: 0

    ## Of a Maestro.
    # tilt_channel: 1

    ## A Maestro's shortest and longest. Midway is zero. [µs]
    # pan_pulses: [1000.0, 2000.0]

    ## A Maestro's shortest and longest. Midway is zero. [µs]
    # tilt_pulses: [1000.0, 2000.0]

    ## Of a hobby servo; the default is 90° for 1000 µs. [µs/rad]
    # pulse_per_radian: 636.6

    ## The `frame_id` of images.
    # camera_frame: "camera_optical_frame"

    ## The lens of `camera`, as the YAML file that ROS's camera_calibration or OpenCV's sample writes: a
    ## path or a file:// URL. It is published as `camera/camera_info`.
    # camera_info_url: ""

    ## The reference head, or a fast eye with human delays.
    # sim_head: "reference"

    ## Of the simulated 4:3 camera. [px]
    # image_width: 320

    ## Give a simulated base a sonar, which publishes `target/position`.
    # sonar: false

    ## Of the simulator's noise and random paths.
    # seed: 0

    ## Gazebo's `gz` program. By default, that of `make gazebo`, or else the one on PATH.
    # gz: ""

    ## The fastest that Gazebo runs. Lower it on a slow computer.
    # real_time_factor: 1.0

    ## Of the live page. 0 is 8642 or, if that is taken, any free port.
    # view_port: 0

    ## Start this node. `rviz.launch.py` starts one of its own.
    # show_markers: false
