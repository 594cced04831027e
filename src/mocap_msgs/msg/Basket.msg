# A basketball came down through the ring.

std_msgs/Header header  # stamp: when the ball's centre passed the ring
EventId id              # That of the "basket" Event which reports the same basket
EventId shot            # The Shot that scored
string performer        # Display name
uint8 points
string style            # What it touched first: "swish" (nothing), "rim" or "bank"
