# A basketball left a player's hands.

std_msgs/Header header          # stamp: the release
EventId id                      # That of the "shot" Event which reports the same shot
string performer                # Display name
string hand                     # "left" or "right"
geometry_msgs/Point position    # The ball's centre at release, metres
geometry_msgs/Vector3 velocity  # Metres a second
geometry_msgs/Vector3 spin      # Radians a second
float32 assist                  # From 0 (all the player's own) to 1 (the ideal shot)
