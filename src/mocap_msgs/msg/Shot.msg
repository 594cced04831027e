# A basketball left a player's hands.

std_msgs/Header header          # stamp: the release
EventId id                      # That of the "shot" Event which reports the same shot
string performer                # Display name
string hand                     # "left" or "right"
geometry_msgs/Point position    # The ball's centre at release, metres
geometry_msgs/Vector3 velocity  # Metres a second
geometry_msgs/Vector3 spin      # Radians a second
float32 assist                  # From 0 (all the player's own) to 1 (the ideal shot)
string style                    # "set", "jump" or "layup"
uint8 value                     # The points that it is worth: 2 or 3
float32 release_height          # Of the ball's centre above the court, metres
float32 release_angle           # Above the horizontal, degrees
float32 speed                   # At release, metres a second
float32 entry_angle             # Below the horizontal at the ring's height, degrees; 0 if too low
float32 miss_long               # How far beyond the ring's centre it comes down, metres
float32 miss_left               # How far to the shooter's left of it, metres
float32 knee_angle              # Inside the shooting side's knee at the lowest dip, degrees
float32 elbow_angle             # Inside the shooting elbow at release, degrees; 180 is straight
