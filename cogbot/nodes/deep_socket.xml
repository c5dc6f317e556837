<?xml version="1.0" encoding="UTF-8"?>
<!-- Any Fast DDS, where the kernel allows a socket 4 MB. A camera with the default settings has 0.5 MB of
     shared memory, and overwrites each frame as it sends it. So ask for messages by UDP, into a buffer that
     holds whole frames. ROS_AUTOMATIC_DISCOVERY_RANGE holds as it does without this. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_frames</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>deep_socket</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="cogbot" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_frames</transport_id>
        <transport_id>deep_socket</transport_id>
      </userTransports>
      <!-- Or each message to another computer would go twice. -->
      <useBuiltinTransports>false</useBuiltinTransports>
      <defaultUnicastLocatorList>
        <locator>
          <udpv4/>
        </locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>
