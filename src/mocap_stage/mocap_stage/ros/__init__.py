"""What the stage node needs of ROS besides itself."""
