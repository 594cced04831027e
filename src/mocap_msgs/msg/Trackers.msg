# A few tracked joints of up to 25 people, such as the head and hands from a VR headset.
# Poses are those of the standard rig's joints, not of the devices: see Skeletons.

std_msgs/Header header  # stamp: capture time; never decreases within an epoch
SourceFrame frame
string[] joints         # Names of the tracked joints, the same for every person here
string[] ids            # One for each person; (frame.source, id) identifies them
string[] names          # Display names, one for each person
float32[] heights       # Height of each person's head joint when standing, metres; 0 if unknown
float32[] positions     # [person][joint][x y z], metres
float32[] rotations     # [person][joint][x y z w], unit quaternions
float32[] confidences   # [person][joint], from 0 (lost) to 1 (measured)
