# Rigid things, such as balls and props, of one source frame.

std_msgs/Header header  # stamp: the time at which the objects were here
SourceFrame frame
string[] ids            # One for each object; (frame.source, id) identifies it
string[] kinds          # What to draw, such as "basketball"
float32[] sizes         # Diameter of each, metres
float32[] positions     # [object][x y z], metres, in the world frame
float32[] rotations     # [object][x y z w], unit quaternions
float32[] velocities    # [object][x y z], metres a second
