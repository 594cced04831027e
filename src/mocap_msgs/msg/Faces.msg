# The expressions of some performers of one source frame.

std_msgs/Header header  # stamp: capture time
SourceFrame frame
string[] ids            # One for each performer; (frame.source, id) is their body's key
string[] shapes         # Blend shapes as the device names them, such as "jawOpen" or "Joy"
float32[] weights       # [performer][shape], from 0 to 1
