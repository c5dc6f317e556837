rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 72646631
  files:
  - duration:
      nanoseconds: 72646631
    message_count: 153
    path: run.mcap
    starting_time:
      nanoseconds_since_epoch: 1799072271639812715
  message_count: 153
  relative_file_paths:
  - run.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1799072271639812715
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 101
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 11
    topic_metadata:
      name: /cogbot/calls
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 10
    topic_metadata:
      name: /camera/image_raw
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 31
    topic_metadata:
      name: /cogbot/goals
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  version: 8
