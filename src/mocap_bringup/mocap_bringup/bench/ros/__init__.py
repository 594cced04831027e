"""The parts of the benchmarks that import ROS. Each runs in a process of its own."""
