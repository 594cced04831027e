# The fingers of some performers of one source frame. The wrists are in Skeletons.
# A hand has 15 joints: thumb, index, middle, ring and little, each from the knuckle outward.

uint8 JOINTS=15
uint8 UNKNOWN=0
uint8 OPEN=1
uint8 CLOSED=2
uint8 LASSO=3  # A fist with two fingers out

std_msgs/Header header  # stamp: capture time
SourceFrame frame
string[] ids            # One for each performer; (frame.source, id) is their body's key
# [performer][left, right][joint][x y z w], each relative to the joint before it, or the wrist.
# All are identity when the hand is flat, as in the T-pose: palm down, fingers along the arm.
float32[] rotations
float32[] confidences   # [performer][left, right], of the rotations, from 0 (lost) to 1 (measured)
uint8[] states          # [performer][left, right], where the device tells them
