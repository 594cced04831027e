<?xml version="1.0"?>
<package format="3">
  <name>mocap_bringup</name>
  <version>0.1.0</version>
  <description>Show files, launch files and the mocap command.</description>
  <maintainer email="maintainers@users.noreply.mocap.example">The mocap maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>mocap_body</exec_depend>
  <exec_depend>mocap_core</exec_depend>
  <exec_depend>mocap_drivers</exec_depend>
  <exec_depend>mocap_msgs</exec_depend>
  <exec_depend>mocap_relay</exec_depend>
  <exec_depend>mocap_sports</exec_depend>
  <exec_depend>mocap_stage</exec_depend>
  <exec_depend>mocap_viz</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-setproctitle</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-asyncio</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>rcl_interfaces</test_depend>
  <test_depend>ros2launch</test_depend>
  <test_depend>ros2run</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
