# A standing fact: what the recorder is doing, and what it has stored.

std_msgs/Header header  # stamp: when this was true
string take             # Name of the take being recorded; empty if none is
float64 seconds         # Recorded so far
uint64 bytes            # Written so far
uint64 free_bytes       # Left on the disk
string problem          # Why the last recording stopped by itself; empty if it did not
TakeInfo[] takes        # Those in the folder, newest first
