<?xml version="1.0"?>
<package format="3">
  <name>cogbot</name>
  <version>0.1.0</version>
  <description>Predictive look, follow, flee and intercept for ROS 2 camera robots</description>
  <maintainer email="maintainers@cogbot.example">The cogbot maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
