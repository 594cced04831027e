"""The rig, pose arrays, kinematics, motion files and the ROS glue that every node shares."""
