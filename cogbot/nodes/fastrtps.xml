<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 2 (Humble to Jazzy). Point FASTRTPS_DEFAULT_PROFILES_FILE here for a camera driver too.
     It adds only shared memory, so discovery reaches no further than without it. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <!-- The default segment, 0.5 MB, is smaller than one 640x480 colour frame. -->
    <transport_descriptor>
      <transport_id>large_frames</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="cogbot" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
  <!-- A publisher without this profile loses part of each large frame. Ask for it at once, not in 5 ms. -->
  <data_reader profile_name="cogbot_reader" is_default_profile="true">
    <times>
      <heartbeatResponseDelay>
        <sec>0</sec>
        <nanosec>0</nanosec>
      </heartbeatResponseDelay>
    </times>
  </data_reader>
</profiles>
