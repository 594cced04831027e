# How far some performers of one source frame lean, as their device judges it.

std_msgs/Header header  # stamp: capture time
SourceFrame frame
string[] ids            # One for each performer; (frame.source, id) is their body's key
float32[] leans         # [performer][forward, to their left], from -1 to 1; 1 is about 45 degrees
float32[] confidences   # One for each performer, from 0 (lost) to 1 (measured)
