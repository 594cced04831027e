# Something that happened, in the one form that every spectator receives.

std_msgs/Header header  # stamp: when it happened
EventId id
string kind             # Such as "join", "leave", "shot" or "basket"
string performer        # Display name of whoever did it; may be empty
string details          # A JSON object whose keys depend on the kind; may be empty
