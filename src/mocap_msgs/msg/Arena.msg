# A standing fact: where one game's court, ring or pitch lies.

string game                   # Such as "basketball"
geometry_msgs/Point position  # Metres. For basketball, the floor under the ring's centre
float64 yaw                   # Radians about z. At 0, a player who faces +x faces the goal
