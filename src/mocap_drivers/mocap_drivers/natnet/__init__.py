"""OptiTrack Motive, through NatNet 3 and 4."""
