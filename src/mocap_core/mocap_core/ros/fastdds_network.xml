<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds.xml, for a node whose traffic may leave the machine. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>2097152</segment_size>
      <!-- Enough small datagrams to fill it -->
      <port_queue_capacity>2048</port_queue_capacity>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>roomy_udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>2097152</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="mocap" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
        </discovery_config>
      </builtin>
      <!-- DDS splits large messages, so that IP need not. Linux keeps the fragments of a datagram
           that lost one for 30 s, in 4 MB, and once that is full it drops all large datagrams. -->
      <propertiesPolicy>
        <properties>
          <property><name>fastdds.max_message_size</name><value>1400</value></property>
        </properties>
      </propertiesPolicy>
      <userTransports>
        <transport_id>roomy_shared_memory</transport_id>
        <transport_id>roomy_udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
  <!-- A lost event holds up those behind it until the writer next asks, by default in 3 s. -->
  <data_writer profile_name="mocap_writer" is_default_profile="true">
    <times>
      <heartbeatPeriod><sec>0</sec><nanosec>200000000</nanosec></heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
