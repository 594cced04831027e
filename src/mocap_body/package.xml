<?xml version="1.0"?>
<package format="3">
  <name>mocap_body</name>
  <version>0.1.0</version>
  <description>A whole body from a headset and two controllers.</description>
  <maintainer email="maintainers@users.noreply.mocap.example">The mocap maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>mocap_core</exec_depend>
  <exec_depend>mocap_msgs</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-asyncio</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
