<?xml version="1.0"?>
<package format="3">
  <name>mocap_relay</name>
  <version>0.1.0</version>
  <description>The wire protocol, WebSocket gateway, Python client and web viewer.</description>
  <maintainer email="maintainers@users.noreply.mocap.example">The mocap maintainers</maintainer>
  <license>Apache-2.0</license>

  <build_depend>npm</build_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>mocap_core</exec_depend>
  <exec_depend>mocap_msgs</exec_depend>
  <exec_depend>python3-aiohttp</exec_depend>
  <exec_depend>python3-jwt</exec_depend>
  <exec_depend>python3-numba</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-prometheus-client</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-uvloop</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-matplotlib</test_depend>
  <test_depend>python3-pil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-asyncio</test_depend>
  <test_depend>python3-pytest-timeout</test_depend>
  <test_depend>python3-scipy</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
