# A part in the show: who plays it, where, and who sees it.

string name                   # Its name on stage; unique, regardless of case
string source                 # With id, the key of the performer who plays it; empty if nobody does
string id
geometry_msgs/Point position  # Metres by which the body is moved, after it is turned
float64 yaw                   # Radians by which it is turned about the room's origin
bool hidden                   # Not on stage at all
bool frozen                   # Held in the pose that it had when this was set
string seen_by                # "everyone" (or empty), "performers" (and operators) or "operators"
# Who stands in while the performer is lost: "" for nobody, "idle", or a take's name or a file
string understudy
string understudy_performer   # Which performer of that recording; empty means the first
