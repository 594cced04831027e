<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS gives each writer 512 kB of shared memory, and overwrites what has not been read.
     One frame of a large crowd is more than that.
     It also announces a node every 3 s, which a newcomer often has to wait for. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>2097152</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="mocap" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
      <userTransports><transport_id>roomy_shared_memory</transport_id></userTransports>
    </rtps>
  </participant>
  <!-- What a restarted node missed is sent again when the writer next asks, by default in 3 s. -->
  <data_writer profile_name="mocap_writer" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>200000000</nanosec></heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
