# Up to 25 whole bodies of one source frame. A body's absence never means that it has left.
# Poses are in the world frame (REP 103, floor at z = 0). In the standard rig every rotation is
# identity in a T-pose facing +x.

uint16 MAX_BODIES=25
float32 LOST=0.0      # Confidence of a joint that is only a placeholder
float32 INFERRED=0.5  # ... that was worked out from others
float32 MEASURED=1.0  # ... that a device saw

std_msgs/Header header  # stamp: capture time; never decreases within an epoch
SourceFrame frame
string rig              # Name of the Rig that orders the joints; "mocap22" is the standard one
string[] ids            # One for each body; (frame.source, id) identifies it
string[] names          # Display names, one for each body
float32[] positions     # [body][joint][x y z], metres
float32[] rotations     # [body][joint][x y z w], unit quaternions
float32[] confidences   # [body][joint], from 0 to 1
