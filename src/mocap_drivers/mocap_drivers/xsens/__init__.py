"""Xsens MVN Analyze and Animate, through their network streamer."""
