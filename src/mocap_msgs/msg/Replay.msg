# A standing fact: what is being replayed.

std_msgs/Header header  # stamp: when the take was at this position
string take             # Empty if none is
string mode             # "watch" or "perform"
float64 position        # Seconds from the take's start
float64 duration        # Seconds
float32 speed           # Multiple of the recorded speed
bool paused
bool loop
