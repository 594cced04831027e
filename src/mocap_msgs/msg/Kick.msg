# A foot struck a football.

std_msgs/Header header          # stamp: the contact
EventId id                      # That of the "kick" Event which reports the same kick
string performer                # Display name
string foot                     # "left" or "right"
geometry_msgs/Point position    # The ball's centre, metres
geometry_msgs/Vector3 velocity  # The ball's as it leaves, metres a second
