<?xml version="1.0"?>
<!-- A differential drive with a pan-tilt camera 0.4 m above the floor. Gazebo and RViz both read this. -->
<robot name="cogbot">
  <material name="shell"><color rgba="0.04 0.45 0.87 1"/></material>
  <material name="dark"><color rgba="0.11 0.14 0.19 1"/></material>

  <!-- On the floor, midway between the wheels. -->
  <link name="base_link"/>

  <joint name="chassis_joint" type="fixed">
    <parent link="base_link"/><child link="chassis_link"/><origin xyz="0 0 0.07"/>
  </joint>
  <link name="chassis_link">
    <inertial><mass value="6"/><inertia ixx="0.04" iyy="0.05" izz="0.08" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><box size="0.32 0.25 0.08"/></geometry><material name="shell"/></visual>
    <visual>
      <origin xyz="0 0 0.16"/>
      <geometry><cylinder radius="0.015" length="0.24"/></geometry><material name="dark"/>
    </visual>
    <!-- Two casters. -->
    <collision><origin xyz="0.14 0 -0.05"/><geometry><sphere radius="0.02"/></geometry></collision>
    <collision><origin xyz="-0.14 0 -0.05"/><geometry><sphere radius="0.0198"/></geometry></collision>
  </link>
  <gazebo reference="chassis_link"><mu1>0</mu1><mu2>0</mu2></gazebo>

  <!-- The wheels touch the floor as spheres: a cylinder's contact wanders, and spoils the odometry. -->
  <joint name="left_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="left_wheel_link"/><origin xyz="0 0.15 0.06"/><axis xyz="0 1 0"/>
  </joint>
  <link name="left_wheel_link">
    <inertial><mass value="0.5"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.06" length="0.03"/></geometry><material name="dark"/>
    </visual>
    <collision><geometry><sphere radius="0.06"/></geometry></collision>
  </link>

  <joint name="right_wheel_joint" type="continuous">
    <parent link="base_link"/><child link="right_wheel_link"/><origin xyz="0 -0.15 0.06"/><axis xyz="0 1 0"/>
  </joint>
  <link name="right_wheel_link">
    <inertial><mass value="0.5"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.06" length="0.03"/></geometry><material name="dark"/>
    </visual>
    <collision><geometry><sphere radius="0.06"/></geometry></collision>
  </link>

  <!-- Each servo is a spring of 625 and a damper of 40 times the inertia that it turns: 25 rad/s, damping 0.8. -->
  <joint name="pan_joint" type="revolute">
    <parent link="base_link"/><child link="pan_link"/><origin xyz="0 0 0.4"/><axis xyz="0 0 1"/>
    <limit lower="-1.5708" upper="1.5708" velocity="5.236" effort="3"/><dynamics damping="0.12"/>
  </joint>
  <link name="pan_link">
    <inertial><mass value="0.1"/><inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual>
      <origin xyz="0 0 -0.04"/>
      <geometry><cylinder radius="0.03" length="0.025"/></geometry><material name="shell"/>
    </visual>
  </link>

  <joint name="tilt_joint" type="revolute">
    <parent link="pan_link"/><child link="camera_link"/><axis xyz="0 1 0"/>
    <limit lower="-1.0472" upper="1.0472" velocity="5.236" effort="3"/><dynamics damping="0.08"/>
  </joint>
  <link name="camera_link">
    <inertial><mass value="0.2"/><inertia ixx="2e-3" iyy="2e-3" izz="2e-3" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><geometry><box size="0.04 0.09 0.04"/></geometry><material name="shell"/></visual>
    <visual>
      <origin xyz="0.025 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.014" length="0.012"/></geometry><material name="dark"/>
    </visual>
  </link>

  <joint name="camera_optical_joint" type="fixed">
    <parent link="camera_link"/><child link="camera_optical_frame"/><origin rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <link name="camera_optical_frame"/>

  <gazebo reference="camera_link">
    <sensor name="camera" type="camera">
      <topic>/camera</topic>
      <update_rate>30</update_rate>
      <always_on>true</always_on>
      <camera>
        <horizontal_fov>0.8726646</horizontal_fov>
        <image><width>320</width><height>240</height><format>R8G8B8</format><anti_aliasing>0</anti_aliasing></image>
        <clip><near>0.1</near><far>150</far></clip>
      </camera>
    </sensor>
  </gazebo>

  <gazebo>
    <plugin filename="gz-sim-joint-position-controller-system" name="gz::sim::systems::JointPositionController">
      <joint_name>pan_joint</joint_name><topic>/pan</topic>
      <p_gain>1.875</p_gain><i_gain>0</i_gain><d_gain>0</d_gain>
    </plugin>
    <plugin filename="gz-sim-joint-position-controller-system" name="gz::sim::systems::JointPositionController">
      <joint_name>tilt_joint</joint_name><topic>/tilt</topic>
      <p_gain>1.25</p_gain><i_gain>0</i_gain><d_gain>0</d_gain>
    </plugin>
    <plugin filename="gz-sim-joint-state-publisher-system" name="gz::sim::systems::JointStatePublisher">
      <topic>/joints</topic>
    </plugin>
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>left_wheel_joint</left_joint><right_joint>right_wheel_joint</right_joint>
      <wheel_separation>0.3</wheel_separation><wheel_radius>0.06</wheel_radius>
      <topic>/cmd_vel</topic><odom_topic>/odom</odom_topic><odom_publish_frequency>50</odom_publish_frequency>
      <max_linear_velocity>1</max_linear_velocity><min_linear_velocity>-1</min_linear_velocity>
      <max_angular_velocity>3</max_angular_velocity><min_angular_velocity>-3</min_angular_velocity>
      <max_linear_acceleration>2</max_linear_acceleration><min_linear_acceleration>-2</min_linear_acceleration>
      <max_angular_acceleration>12</max_angular_acceleration><min_angular_acceleration>-12</min_angular_acceleration>
    </plugin>
  </gazebo>
</robot>
