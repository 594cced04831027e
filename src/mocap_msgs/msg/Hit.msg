# A boxer's fist reached the opponent's head or guard.

std_msgs/Header header        # stamp: the contact
EventId id                    # That of the "hit" or "block" Event which reports the same punch
string performer              # Display name of the attacker
string opponent               # Display name
string hand                   # "left" or "right"
geometry_msgs/Point position  # The fist at contact, metres
float32 speed                 # Of the fist, metres a second
bool blocked                  # The guard stopped it, so it does not score
